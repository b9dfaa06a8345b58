//! Drawn sample faces, so that tests and examples need nobody's photo.
//!
//! A person fixes the features, hair, clothes and backdrop; a shot varies the pose, light and noise.
//! Drawings have far less fine detail than photos, so each person also has a texture of their own.
//! The canvas runs from -1 to 1 across, with y downwards, and a shape is its signed distance.

use std::f32::consts::TAU;
use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

const WIDTH: u32 = 96;
const HEIGHT: u32 = 112;
const PIXEL: f32 = 2. / WIDTH as f32;

type Colour = [f32; 3];

const WHITE: Colour = [252., 250., 247.];
const INK: Colour = [44., 34., 40.];
const ROSE: Colour = [205., 84., 92.];
const HAIR: [Colour; 6] = [
    [58., 48., 56.],
    [104., 68., 48.],
    [168., 84., 48.],
    [214., 168., 92.],
    [176., 176., 186.],
    [136., 96., 62.],
];

/// One shot of one person.
pub fn face(person: u64, shot: u64) -> RgbImage {
    let mut random = Random::seed_from_u64(person);
    let person = Person::new(&mut random);
    let mut random = Random::seed_from_u64(random.random::<u64>() ^ shot);
    let mut within = |limit: f32| random.random_range(-limit..limit);
    let (shift, turn, zoom) = (
        [within(0.015), within(0.015)],
        within(0.02),
        1. + within(0.015),
    );
    let (exposure, side_light) = (0.97 + within(0.04), within(0.06));
    RgbImage::from_fn(WIDTH, HEIGHT, |column, row| {
        let x = (column as f32 - WIDTH as f32 / 2.) * PIXEL;
        let y = (row as f32 - HEIGHT as f32 / 2.) * PIXEL;
        let colour = person.colour_at(turned([x * zoom + shift[0], y * zoom + shift[1]], turn));
        let noise = within(1.5);
        Rgb(colour.map(|level| (level * (exposure + side_light * x) + noise) as u8))
    })
}

/// The same shot as a PNG file.
pub fn png(person: u64, shot: u64) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    face(person, shot)
        .write_to(&mut file, ImageFormat::Png)
        .expect("writing to memory succeeds");
    file.into_inner()
}

struct Person {
    backdrop: Colour,
    shirt: Colour,
    skin: Colour,
    hair: Colour,
    wallpaper: Texture,
    strands: Texture,
    relief: Texture,
    centre: [f32; 2],
    tilt: f32,
    head: [f32; 2],
    hair_volume: f32,
    hair_length: f32,
    parting: [f32; 2],
    fringe_slope: f32,
    eye: [f32; 2],
    eye_size: f32,
    brow_slope: f32,
    glasses: bool,
    nose: f32,
    mouth: [f32; 2],
    smile: f32,
}

impl Person {
    fn new(random: &mut Random) -> Self {
        let [wallpaper, strands, relief] =
            [22., 30., 24.].map(|fineness| Texture::new(fineness, random));
        let mut between = |low: f32, high: f32| random.random_range(low..high);
        let hue = between(0., TAU);
        let tint = |hue: f32, level: f32, depth: f32| {
            [0., 1., 2.].map(|third| level + depth * (hue + third * TAU / 3.).cos())
        };
        Self {
            backdrop: tint(hue, 205., 28.),
            shirt: tint(hue + between(2., 4.), 120., 55.),
            skin: mix([250., 214., 186.], [150., 100., 70.], between(0., 1.)),
            hair: HAIR[between(0., HAIR.len() as f32) as usize],
            wallpaper,
            strands,
            relief,
            centre: [between(-0.14, 0.14), between(-0.14, 0.14)],
            tilt: between(-0.25, 0.25),
            head: [between(0.52, 0.7), between(0.66, 0.82)],
            hair_volume: between(0.08, 0.24),
            hair_length: between(-0.4, 1.),
            parting: [between(-0.4, 0.4), between(-0.66, -0.5)],
            fringe_slope: between(0.1, 0.55),
            eye: [between(0.21, 0.3), between(-0.08, 0.06)],
            eye_size: between(0.055, 0.08),
            brow_slope: between(-0.05, 0.3),
            glasses: between(0., 1.) < 0.3,
            nose: between(0.15, 0.24),
            mouth: [between(0.15, 0.25), between(0.36, 0.44)],
            smile: between(0.08, 0.15),
        }
    }

    fn colour_at(&self, point: [f32; 2]) -> Colour {
        let [x, y] = turned(
            [point[0] - self.centre[0], point[1] - self.centre[1]],
            self.tilt,
        );
        let [width, height] = self.head;
        let pattern = self.wallpaper.at(point);
        let skin = shaded(self.skin, 0.03 * self.relief.at(point));
        let hair = shaded(self.hair, 0.16 * self.strands.at(point));
        let mut colour = shaded(self.backdrop, 0.07 * pattern);
        let mut paint = |paint: Colour, distance: f32| {
            colour = mix(colour, paint, (0.5 - distance / PIXEL).clamp(0., 1.))
        };

        let mane = [width + self.hair_volume, height + self.hair_volume * 0.7];
        let drop = y.clamp(0., self.hair_length.max(0.) * 0.5);
        paint(
            hair,
            ellipse([x, y + 0.06 - drop], mane).max(y - self.hair_length - 0.25),
        );
        paint(
            shaded(self.shirt, 0.16 * pattern),
            ellipse([x, y - height - 0.62], [0.95, 0.58]),
        );
        paint(
            shaded(skin, -0.12),
            ellipse([x, y - height + 0.1], [0.24, 0.34]),
        );
        paint(
            shaded(skin, -0.06),
            ellipse([x.abs() - width, y - 0.08], [0.08, 0.13]),
        );
        let head = ellipse([x * (1. + 0.12 * y.max(0.)), y], self.head);
        let [aside, below] = [x.abs() - self.eye[0], y - self.eye[1]];
        let blush = 0.3 * (-((aside - 0.08).powi(2) + (below - 0.24).powi(2)) * 60.).exp();
        paint(mix(skin, ROSE, blush), head);

        let size = self.eye_size;
        paint(WHITE, ellipse([aside, below], [size * 1.55, size]));
        paint(INK, ellipse([aside, below], [size * 0.85; 2]));
        paint(
            WHITE,
            ellipse(
                [x - self.eye[0].copysign(x) - 0.02, below + 0.02],
                [0.016; 2],
            ),
        );
        let brow = below + size + 0.11 - self.brow_slope * aside - 2. * aside * aside;
        paint(
            shaded(self.hair, -0.3),
            ellipse([aside, brow], [0.12, 0.02]),
        );
        if self.glasses {
            let lens = ellipse([aside, below], [0.17, 0.145]);
            let bridge = (below.abs() - 0.01).max(aside + 0.17);
            paint(shaded(self.shirt, -0.4), (lens.abs() - 0.011).min(bridge));
        }
        paint(
            shaded(skin, -0.2),
            ellipse([x, below - self.nose + 5. * x * x], [0.075, 0.02]),
        );
        let lips = y - self.mouth[1];
        let mouth = ellipse([x, lips], [self.mouth[0], self.smile]).max(-lips);
        paint(shaded(ROSE, -0.25), mouth);
        paint(WHITE, (mouth + 0.015).max(lips - 0.055));

        let hairline =
            y - self.parting[1] - self.fringe_slope * (x - self.parting[0]).abs().powf(0.8);
        paint(hair, (head - 0.03).max(hairline));
        colour
    }
}

/// Stripes that wander, between -1 and 1.
struct Texture {
    /// Each wave's frequencies across and down, and its phase: the stripes, then what bends them.
    waves: [[f32; 3]; 4],
}

impl Texture {
    fn new(fineness: f32, random: &mut Random) -> Self {
        let waves = [fineness, 3., 4., 5.].map(|frequency| {
            let [across, down] = turned(
                [frequency * random.random_range(0.7..1.1), 0.],
                random.random_range(0. ..TAU),
            );
            [across, down, random.random_range(0. ..TAU)]
        });
        Self { waves }
    }

    fn at(&self, [x, y]: [f32; 2]) -> f32 {
        let [stripes, bends @ ..] = self
            .waves
            .map(|[across, down, phase]| across * x + down * y + phase);
        (stripes + 2.5 * bends.map(f32::sin).iter().sum::<f32>()).sin()
    }
}

fn ellipse([x, y]: [f32; 2], [width, height]: [f32; 2]) -> f32 {
    let radius = (x / width).hypot(y / height);
    let slope = (x / (width * width)).hypot(y / (height * height));
    if slope > 0. {
        (radius - 1.) * radius / slope
    } else {
        -height
    }
}

fn turned([x, y]: [f32; 2], angle: f32) -> [f32; 2] {
    let (sin, cos) = angle.sin_cos();
    [x * cos - y * sin, x * sin + y * cos]
}

fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    std::array::from_fn(|channel| from[channel] + (to[channel] - from[channel]) * share)
}

fn shaded(colour: Colour, change: f32) -> Colour {
    colour.map(|level| level * (1. + change))
}
