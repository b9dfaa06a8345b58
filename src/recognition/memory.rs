//! How much memory a gallery takes, so that one too large is refused before it is loaded.

use super::methods::sample;
use super::{EXACT_FACES, Method, Model};

/// The boxes and pointers around a subject's faces, and again around each fit's entry for it.
const SUBJECT_BYTES: usize = 160;
const ENTRY_BYTES: usize = 200;

impl Model {
    /// An upper estimate of the bytes it takes to serve such a gallery while it is retrained,
    /// beside its [`Model::dictionary_memory`].
    pub fn memory_needed(faces: usize, subjects: usize, dimensions: usize) -> usize {
        let features = faces * (4 * dimensions + 8) + subjects * SUBJECT_BYTES;

        // What a fit holds. The old one serves while the new one is built, so there are two.
        let codes = dimensions.next_multiple_of(64) / 2 + 8;
        let span = 2 * (faces.div_ceil(subjects.max(1)).min(dimensions) + 1);
        let sampled = faces.min(sample::budget(dimensions).max(EXACT_FACES));
        let rank = sampled.min(dimensions);
        let whitening = 4 * dimensions * rank.min(512);
        let matrices = 4 * dimensions * rank;
        let fit = faces * (codes + span) + subjects * ENTRY_BYTES + whitening + matrices;

        // What training holds for a while: faces and square matrices, in f64.
        let gathered = 12 * dimensions * faces.min(EXACT_FACES);
        let squares = 72 * rank * rank;
        let calibration = 24 * faces.min(2048).pow(2);
        features + 2 * fit + gathered + squares + calibration
    }

    /// What those of `methods` take that regress on all of a gallery's faces at once: each one's
    /// old and new matrices, and the room to build one at a time.
    pub fn dictionary_memory(faces: usize, methods: impl IntoIterator<Item = Method>) -> usize {
        let count = methods
            .into_iter()
            .filter(|it| it.uses_dictionary())
            .count();
        if count == 0 || faces > EXACT_FACES {
            return 0;
        }
        (2 * 8 * count + 40) * faces * faces
    }
}
