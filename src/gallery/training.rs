//! The calls that keep the background threads busy: waiting for training, and evaluation.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::writes::no_such_gallery;
use super::{GalleryInfo, Name, Service};
use crate::error::{Code, Result};
use crate::evaluation::{self, Options, Report};
use crate::recognition::Method;

impl Service {
    /// Returns once `method`, or else the gallery's own, is trained on every write made so far.
    pub async fn train(
        self: &Arc<Self>,
        name: &Name,
        method: Option<Method>,
    ) -> Result<GalleryInfo> {
        let row = self.gallery_row(name, None).await?;
        self.follow(name, &row).await;
        let live = self.registry.of(&row).ok_or_else(no_such_gallery)?;
        let snapshot = live
            .reach(row.revision)
            .await?
            .ok_or_else(no_such_gallery)?;
        live.train(row.revision, method.unwrap_or(snapshot.settings.method))
            .await?;
        self.gallery(name, None).await
    }

    /// One runs at a time, and stops if its caller goes away.
    pub async fn evaluate(self: &Arc<Self>, name: &Name, mut options: Options) -> Result<Report> {
        let snapshot = self.snapshot(name, None).await?;
        let recipe = snapshot.settings.recipe()?;
        options
            .false_match_rate
            .get_or_insert(snapshot.settings.false_match_rate.get());
        options.validate(&recipe)?;

        let turn = self.evaluation.clone().try_acquire_owned();
        let turn = turn.map_err(|_| {
            Code::Overloaded.because("another evaluation is running; retry when it ends")
        })?;
        let needed = evaluation::memory_needed(&snapshot.model, &options);
        let memory = self
            .model_memory
            .reserve(needed)
            .ok_or_else(|| self.memory_full(needed))?;
        let gone = CancellationToken::new();
        let _cancel_on_drop = gone.clone().drop_guard();
        let evaluate = move || {
            let _held = (turn, memory);
            let name_of = |subject| snapshot.people[&subject].name.to_string();
            let is_cancelled = || gone.is_cancelled();
            Ok(evaluation::evaluate_gallery(
                &snapshot.model,
                &recipe,
                &name_of,
                &options,
                &is_cancelled,
            )?)
        };
        self.background.run(evaluate).await
    }
}
