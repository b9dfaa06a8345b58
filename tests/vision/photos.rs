//! The same face is found, in its place and with the same features, however the photo comes.

use facespan::{
    evaluation::folder,
    pipeline::{FaceChoice, Input},
    vision::{Error, Rect},
};
use image::{RgbImage, imageops};

use crate::{
    files::{self, jpeg},
    scenes::{Scene, assert_shows, cosine, extractor, photo, scene, sightings},
    server::{Server, asset},
};

/// Photos of one person on different days are at about 0.65, and strangers at about 0.1.
const SAME_PHOTO: f32 = 0.9;
const SAME_PERSON: f32 = 0.7;

/// A grey file has lost some of what the embedder looks at.
fn likeness_of(kind: &str) -> f32 {
    if kind.starts_with("grey") {
        SAME_PERSON
    } else {
        SAME_PHOTO
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn in_any_format() {
    let Scene { image, face } = scene([480, 400], 150);
    for (kind, file) in files::all(&image) {
        assert_shows(kind, file, face, likeness_of(kind));
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn with_any_exif_orientation() {
    for size in [[640, 480], [2803, 1901]] {
        let Scene { image, face } = scene(size, 150);
        for tag in 1..=8 {
            assert_shows(
                &format!("{size:?} with orientation {tag}"),
                files::oriented(&image, tag),
                face,
                SAME_PHOTO,
            );
        }
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn small_or_large_in_a_large_photo() {
    for (size, height) in [
        ([640, 480], 24),
        ([4032, 3024], 80),
        ([4032, 3024], 2000),
        ([6720, 4480], 100),
        ([6720, 4480], 600),
    ] {
        let Scene { image, face } = scene(size, height);
        let least = match height {
            ..80 => 0.4,
            80..150 => 0.85,
            _ => SAME_PHOTO,
        };
        assert_shows(
            &format!("{height} pixels in {size:?}"),
            jpeg(&image),
            face,
            least,
        );
    }
}

/// So small a face is at the edge of what the first glance sees, and its place among the pixels matters.
#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn eighty_pixels_high_anywhere_in_twelve_megapixels() {
    let Scene { image, face } = scene([4200, 3200], 80);
    for step in 0..12 {
        let [x, y] = [13 * step, 200 - 17 * step];
        let part = imageops::crop_imm(&image, x as u32, y as u32, 4000, 3000).to_image();
        let moved = Rect {
            x: face.x - x,
            y: face.y - y,
            ..face
        };
        assert_shows(&format!("moved by {x}, {y}"), jpeg(&part), moved, 0.85);
    }
}

/// Forty of LFW's photos, whose faces are half as high as they are.
fn portraits() -> impl Iterator<Item = RgbImage> {
    let paths = folder::files(&asset("data/lfw/strangers"), folder::is_image).unwrap();
    let open = |path| image::open(path).unwrap().into_rgb8();
    paths.into_iter().take(40).map(open)
}

fn shows_the_person_of(portrait: &RgbImage, image: &RgbImage) -> bool {
    let input = Input::Image(jpeg(portrait).into());
    let person = extractor().probe(&input, FaceChoice::Central).unwrap();
    (sightings(jpeg(image)).iter())
        .any(|face| cosine(&face.features, &person[0].features) >= SAME_PERSON)
}

/// Nothing around such a face hints at it, and the detector is at its least sure.
#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn eighty_pixels_high_whoever_it_is_on_a_plain_background() {
    let alone = RgbImage::from_pixel(4000, 3000, image::Rgb([128; 3]));
    let mut beside_a_large_face = alone.clone();
    let large = scene([800, 800], 400).image;
    imageops::overlay(&mut beside_a_large_face, &large, 0, 2200);
    for wall in [alone, beside_a_large_face] {
        let found = (0..).zip(portraits()).filter(|(step, portrait)| {
            let (small, mut wall) = (imageops::thumbnail(portrait, 160, 160), wall.clone());
            imageops::overlay(&mut wall, &small, 300 + 71 * step, 200 + 53 * step);
            shows_the_person_of(portrait, &wall)
        });
        let found = found.count();
        assert!(found >= 37, "{found} of 40");
    }
}

/// Some are lost, since the detector can be sure that a tilted face is level.
#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn tilted_between_upright_and_sideways() {
    let found = [-60f32, -45., -30., 30., 45., 60.].map(|degrees| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let found = portraits().filter(|portrait| {
            let tilted = RgbImage::from_fn(250, 250, |x, y| {
                let [x, y] = [x, y].map(|at| at as f32 - 125.0);
                let [x, y] = [cos * x - sin * y, sin * x + cos * y].map(|at| at + 125.0);
                imageops::interpolate_bilinear(portrait, x, y).unwrap_or(image::Rgb([128; 3]))
            });
            shows_the_person_of(portrait, &tilted)
        });
        found.count()
    });
    assert!(found.iter().sum::<usize>() >= 200, "{found:?} of 40 each");
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn a_part_of_any_jpeg_has_its_full_detail() {
    let Scene { image, face } = scene([2803, 1901], 150);
    for (kind, file) in files::jpegs(&image) {
        assert_shows(kind, file, face, likeness_of(kind));
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn filling_the_frame_or_cropped_at_the_chin() {
    for height in [100, 250, 600, 2000] {
        let Scene { image, face } = scene([height * 2, height * 2], height);
        for share in [100, 85] {
            let size = [face.width, face.height * share / 100].map(|side| side as u32);
            let close_up =
                imageops::crop_imm(&image, face.x as u32, face.y as u32, size[0], size[1]);
            let what = format!("{share}% of a face of {height} pixels");
            assert_shows(
                &what,
                jpeg(&close_up.to_image()),
                Rect::whole(size),
                SAME_PERSON,
            );
        }
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn sideways_or_upside_down_with_no_exif() {
    for (size, height) in [
        ([250, 250], 120),
        ([640, 480], 100),
        ([640, 480], 400),
        ([4032, 3024], 700),
    ] {
        let Scene {
            mut image,
            mut face,
        } = scene(size, height);
        for turns in 1..=3 {
            face = Rect {
                x: image.height() as i32 - face.y - face.height,
                y: face.x,
                width: face.height,
                height: face.width,
            };
            image = imageops::rotate90(&image);
            assert_shows(
                &format!("{height} pixels in {size:?} after {turns} turns"),
                jpeg(&image),
                face,
                0.85,
            );
        }
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn among_twenty_nine_scientists() {
    let faces = sightings(photo("scientists.jpg"));
    assert_eq!(faces.len(), 29);
    let image = files::read(&photo("scientists.jpg"), 1.0).unwrap();
    for (index, face) in faces.iter().enumerate() {
        let Rect {
            x,
            y,
            width,
            height,
        } = face.rect.unwrap();
        let [x, y, width, height] =
            [x - width / 2, y - height / 2, width * 2, height * 2].map(|at| at.max(0) as u32);
        let alone =
            Input::Image(jpeg(&imageops::crop_imm(&image, x, y, width, height).to_image()).into());
        let alone = extractor()
            .probe(&alone, FaceChoice::Central)
            .unwrap()
            .remove(0);
        let likeness = |other: &usize| cosine(&alone.features, &faces[*other].features);
        assert_eq!(
            (0..29).max_by(|a, b| likeness(a).total_cmp(&likeness(b))),
            Some(index)
        );
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn a_photo_of_nobody_has_no_faces() {
    let landscape = std::fs::read(asset("data/formats/exif-orientation/Landscape_1.jpg"));
    assert!(sightings(landscape.unwrap()).is_empty());
    for (width, height) in [(1, 1), (640, 480), (20_000, 3), (2, 5000)] {
        assert!(sightings(jpeg(&RgbImage::new(width, height))).is_empty());
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn a_face_too_small_or_too_blurred_is_not_enrolled() {
    let enrol = |image: &RgbImage| {
        extractor()
            .enrol(&Input::Image(jpeg(image).into()), FaceChoice::Only)
            .map(drop)
    };
    let outcome = enrol(&scene([200, 200], 22).image);
    assert!(
        matches!(outcome, Err(Error::FaceTooSmall { .. })),
        "{outcome:?}"
    );
    enrol(&scene([200, 200], 48).image).unwrap();
    for height in [120, 400] {
        let sharp = scene([height * 2, height * 2], height).image;
        let blurred = |share: f32| imageops::blur(&sharp, share * height as f32);
        enrol(&blurred(0.01)).unwrap();
        for share in [0.04, 0.06] {
            let outcome = enrol(&blurred(share));
            assert!(
                matches!(outcome, Err(Error::FaceTooBlurred)),
                "{share} of {height}: {outcome:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn a_stored_crop_gives_the_enrolled_features_again() {
    let input = Input::Image(photo("biden.jpg").into());
    let enrolled = extractor()
        .enrol(&input, FaceChoice::Only)
        .unwrap()
        .remove(0);
    assert_eq!(
        extractor().recompute(&enrolled.crop.unwrap()).unwrap(),
        enrolled.features
    );
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
async fn the_server_names_both_people_and_times_each_stage() {
    let server = Server::with_models().await;
    for name in ["obama", "biden"] {
        let path = format!("/v1/galleries/g/subjects/{name}/faces");
        server
            .api
            .post(&path, photo(&format!("{name}.jpg")))
            .await
            .expect(201);
    }
    let reply = server
        .api
        .post("/v1/galleries/g/identify", photo("two_people.jpg"))
        .await
        .expect(200);
    let mut names: Vec<_> = reply["faces"]
        .as_array()
        .unwrap()
        .iter()
        .map(|face| face["subject"].as_str())
        .collect();
    names.sort();
    assert_eq!(names, [Some("biden"), Some("obama")]);
    let metrics = server.api.get("/metrics").await.text();
    for stage in ["decode", "detect", "align", "embed"] {
        assert!(
            metrics.contains(&format!(
                "facespan_stage_seconds_count{{stage=\"{stage}\"}}"
            )),
            "{stage}"
        );
    }
}
