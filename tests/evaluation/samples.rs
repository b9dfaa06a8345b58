//! The faces in `examples/faces`. Run with `FACESPAN_REDRAW=1` after changing the generator.

use std::path::Path;

use crate::faces;

const PEOPLE: [(&str, u64); 3] = [("Ada", 19), ("Alan", 26), ("Grace", 15)];
const STRANGER: u64 = 35;

#[test]
fn the_committed_samples_are_what_the_generator_draws() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/faces");
    let mut samples = vec![("probe/stranger.png".to_owned(), STRANGER, 0)];
    for (name, person) in PEOPLE {
        samples.push((format!("probe/{}.png", name.to_lowercase()), person, 0));
        samples.extend((1..=3).map(|shot| (format!("enrol/{name}/{shot}.png"), person, shot)));
    }
    for (name, person, shot) in samples {
        let file = root.join(&name);
        if std::env::var_os("FACESPAN_REDRAW").is_some() {
            std::fs::write(&file, faces::png(person, shot)).unwrap();
        }
        let (committed, drawn) = (
            image::open(file).unwrap().into_rgb8(),
            faces::face(person, shot),
        );
        assert_eq!(committed.dimensions(), drawn.dimensions(), "{name}");
        // Platforms round their sines differently.
        let mut levels = committed.iter().zip(drawn.iter());
        assert!(levels.all(|(a, b)| a.abs_diff(*b) <= 1), "{name}");
    }
}
