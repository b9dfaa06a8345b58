//! Our score and our decision as the one number that other products give.
//!
//! Their clients decide by fixed levels: Double Take shows a name from 0.4 and matches from 0.6.
//! Nothing falls between the two, so those levels repeat our decision.

use crate::gallery::{Candidate, Recognised};
use crate::recognition::Comparison;

const LEAST_WHEN_NAMED: f32 = 0.6;
const MOST_OTHERWISE: f32 = 0.39;

/// Of the face's first candidate.
pub fn of_face(face: &Recognised) -> f32 {
    let score = face.score.unwrap_or(-1.0);
    similarity(score, face.subject.is_some().then_some(face.threshold))
}

pub fn of_candidate(face: &Recognised, candidate: &Candidate) -> f32 {
    let named = face.subject.as_ref() == Some(&candidate.subject);
    similarity(candidate.score, named.then_some(face.threshold))
}

pub fn of_pair(Comparison { score, threshold }: Comparison) -> f32 {
    similarity(score, (score >= threshold).then_some(threshold))
}

/// `passed` is the threshold of a face that was named. From there the curve is steep, because
/// CompreFace's users often ask for 0.9.
fn similarity(score: f32, passed: Option<f32>) -> f32 {
    let share_from = |floor: f32| ((score - floor) / (1.0 - floor)).clamp(0.0, 1.0);
    match passed.map(share_from) {
        Some(margin) => {
            LEAST_WHEN_NAMED + (1.0 - LEAST_WHEN_NAMED) * (1.0 - (1.0 - margin).powi(4))
        }
        None => MOST_OTHERWISE * share_from(-1.0).powi(2),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_rises_with_the_score_and_leaps_at_the_threshold() {
        for threshold in [-0.5, 0.0, 0.25, 0.42, 0.9, 0.9999] {
            let mut last = -1.0;
            for step in -100..=100 {
                let score = step as f32 / 100.0;
                let similarity = of_pair(Comparison { score, threshold });
                let band = if score >= threshold {
                    0.6..=1.0
                } else {
                    0.0..=0.39
                };
                assert!(band.contains(&similarity), "{score} {threshold}");
                assert!(similarity > last || similarity > 0.999_99);
                last = similarity;
            }
        }
    }

    #[test]
    fn a_face_that_lost_the_name_stays_low_whatever_its_score() {
        assert!(similarity(1.0, None) < 0.4);
    }
}
