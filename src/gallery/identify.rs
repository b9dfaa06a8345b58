//! Identification and verification, from the snapshot in memory.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use serde::Serialize;
use utoipa::ToSchema;

use super::live::Snapshot;
use super::writes::no_such_subject;
use super::{Access, FaceId, FalseMatchRate, Metadata, Name, Role, Service, check_same_length};
use crate::error::Result;
use crate::pipeline::{Extractor, FaceChoice, Input, Kind, Pipeline, Sighting};
use crate::recognition::{EXACT_FACES, Method, Query, Ranking, SubjectId};

/// How long the first call for another method waits for it, in a small gallery at rest. Without
/// this, that call's answer would differ from the next one's.
const FIRST_USE_PATIENCE: Duration = Duration::from_millis(400);

#[derive(Clone)]
pub struct IdentifyOptions {
    pub pipeline: Option<Kind>,
    pub method: Option<Method>,
    pub top: usize,
    /// None takes the whole image for the face, with no detection.
    pub face: Option<FaceChoice>,
    pub false_match_rate: Option<FalseMatchRate>,
    pub min_revision: Option<i64>,
    /// Verify this subject alone.
    pub subject: Option<Name>,
    /// The inputs are features, whatever the gallery's pipeline.
    pub as_features: bool,
}

impl Default for IdentifyOptions {
    fn default() -> Self {
        Self {
            pipeline: None,
            method: None,
            top: 5,
            face: Some(FaceChoice::All),
            false_match_rate: None,
            min_revision: None,
            subject: None,
            as_features: false,
        }
    }
}

impl IdentifyOptions {
    pub(super) fn pipeline_of_inputs(&self, gallery: Pipeline) -> Pipeline {
        if self.as_features {
            Pipeline::Vector
        } else {
            gallery
        }
    }
}

pub struct Identification {
    /// The faces of each input.
    pub inputs: Vec<Vec<Recognised>>,
    pub method: Method,
    pub exact: bool,
    pub revision: i64,
}

pub struct Recognised {
    pub sighting: Sighting,
    /// None for a stranger.
    pub subject: Option<Arc<str>>,
    /// The first candidate's.
    pub score: Option<f32>,
    pub threshold: f32,
    pub candidates: Vec<Candidate>,
}

#[derive(Serialize, ToSchema)]
pub struct Candidate {
    #[schema(value_type = String)]
    pub subject: Arc<str>,
    /// The method's measure, which orders the candidates. Smaller is better.
    pub residual: f32,
    /// From −1 to 1, whatever the method. Larger is better.
    pub score: f32,
    /// The subject's enrolled face that is nearest to the probe.
    #[schema(value_type = String)]
    pub face_id: FaceId,
    #[schema(value_type = Option<HashMap<String, Value>>, required)]
    pub metadata: Option<Metadata>,
}

/// Everything a worker needs to answer one call.
struct Search {
    snapshot: Arc<Snapshot>,
    extractor: Extractor,
    face: Option<FaceChoice>,
    query: Query,
    subject: Option<SubjectId>,
    shows_candidates: bool,
}

impl Service {
    pub async fn identify(
        self: &Arc<Self>,
        access: &Access,
        gallery: &Name,
        inputs: Vec<Input>,
        options: IdentifyOptions,
    ) -> Result<Identification> {
        let mut snapshot = self.snapshot(gallery, options.min_revision).await?;
        let settings = &snapshot.settings;
        settings.expect(options.pipeline, None)?;
        let rate = access.false_match_rate(options.false_match_rate, settings.false_match_rate)?;
        let method = options.method.unwrap_or(settings.method);
        let pipeline = options.pipeline_of_inputs(settings.pipeline());
        let extractor = self.extractor_for(pipeline, &inputs).await?;
        if method != settings.method && !snapshot.methods.contains(&method) {
            snapshot = self.ask_for(gallery, method, snapshot).await;
        }
        let subject = match &options.subject {
            Some(name) => Some(
                self.store
                    .subject(snapshot.id, name)
                    .await?
                    .ok_or_else(no_such_subject)?
                    .id,
            ),
            None => None,
        };

        let revision = snapshot.revision;
        let search = Arc::new(Search {
            snapshot,
            extractor,
            face: options.face,
            query: Query {
                method,
                top: options.top,
                false_match_rate: rate.get(),
            },
            subject,
            shows_candidates: access.role > Role::Identify,
        });
        let service = self.clone();
        let answers = self
            .for_each_input(inputs, move |input| search.run(&service, &input))
            .await?;
        Ok(Identification {
            exact: answers.iter().all(|&(_, exact)| exact),
            inputs: answers.into_iter().map(|(faces, _)| faces).collect(),
            method,
            revision,
        })
    }

    /// Has `method` built in the background.
    async fn ask_for(
        &self,
        gallery: &Name,
        method: Method,
        snapshot: Arc<Snapshot>,
    ) -> Arc<Snapshot> {
        let Some(live) = self
            .registry
            .get(gallery)
            .filter(|live| live.id == snapshot.id)
        else {
            return snapshot;
        };
        let built = live.train(0, method);
        if snapshot.trained_revision == snapshot.revision && snapshot.model.faces() <= EXACT_FACES {
            let _ = tokio::time::timeout(FIRST_USE_PATIENCE, built).await;
        } else {
            built.now_or_never();
        }
        live.snapshot().unwrap_or(snapshot)
    }
}

impl Search {
    /// The faces of one input, and whether all their rankings are exact.
    fn run(&self, service: &Service, input: &Input) -> Result<(Vec<Recognised>, bool)> {
        let sightings = service.probe(&self.extractor, input, self.face)?;

        let started = Instant::now();
        let model = &self.snapshot.model;
        let rank = |Sighting { features, .. }: &Sighting| {
            check_same_length(
                model.dimensions().or(self.snapshot.dimensions),
                features.len(),
            )?;
            Ok(match self.subject {
                Some(subject) => model.verify(features, subject, &self.query),
                None => model.identify(features, &self.query),
            })
        };
        let rankings = sightings.iter().map(rank).collect::<Result<Vec<_>>>()?;
        metrics::histogram!("facespan_stage_seconds", "stage" => "rank").record(started.elapsed());

        let faces = sightings.into_iter().enumerate();
        let faces = faces.map(|(face, sighting)| {
            self.report(sighting, &rankings[face], wins_name(&rankings, face))
        });
        Ok((
            faces.collect(),
            rankings.iter().all(|ranking| ranking.exact),
        ))
    }

    fn report(&self, sighting: Sighting, ranking: &Ranking, named: bool) -> Recognised {
        let shown = if self.shows_candidates {
            usize::MAX
        } else {
            usize::from(named)
        };
        let candidates = ranking.candidates.iter().take(shown).map(|candidate| {
            let person = &self.snapshot.people[&candidate.subject];
            Candidate {
                subject: person.name.clone(),
                residual: candidate.residual,
                score: candidate.score,
                face_id: FaceId(candidate.face),
                metadata: person.metadata.clone(),
            }
        });
        let candidates: Vec<_> = candidates.collect();
        Recognised {
            sighting,
            subject: named.then(|| candidates[0].subject.clone()),
            score: ranking.candidates.first().map(|first| first.score),
            threshold: ranking.threshold,
            candidates,
        }
    }
}

/// A person is in a photo once, so of the faces that claim a name the best scoring gets it.
fn wins_name(rankings: &[Ranking], face: usize) -> bool {
    let Some(claim) = rankings[face].named() else {
        return false;
    };
    let claims = rankings
        .iter()
        .enumerate()
        .filter_map(|(face, ranking)| Some((face, ranking.named()?)));
    let rivals = claims.filter(|(_, rival)| rival.subject == claim.subject);
    rivals
        .min_by(|(_, a), (_, b)| b.score.total_cmp(&a.score))
        .is_some_and(|(best, _)| best == face)
}
