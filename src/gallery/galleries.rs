//! Galleries: their settings and state.

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use super::live::State;
use super::settings::Settings;
use super::writes::{dimensions, footprint, no_such_gallery};
use super::{Access, Name, Service, SettingsPatch};
use crate::error::{Code, Result};
use crate::pipeline::Kind;
use crate::recognition::{Method, Params};
use crate::store::GalleryRow;

#[derive(Serialize, ToSchema)]
#[schema(as = Gallery)]
pub struct GalleryInfo {
    pub name: String,
    pub pipeline: Kind,
    /// Width and height, in a `pixels` gallery.
    #[schema(value_type = Option<Vec<u32>>, required)]
    pub size: Option<[u32; 2]>,
    pub method: Method,
    /// Every parameter in force, defaults included.
    pub params: Params,
    pub false_match_rate: f64,
    #[schema(required)]
    pub retention_days: Option<f64>,
    /// The length of a face's features. Null until a `vector` gallery has its first.
    #[schema(required)]
    pub dimensions: Option<usize>,
    pub subjects: i64,
    pub faces: i64,
    /// Rises with every change.
    pub revision: i64,
    /// The revision that this server last trained on.
    pub trained_revision: i64,
    /// The score that names a face. Null unless the gallery is ready.
    #[schema(required)]
    pub threshold: Option<f32>,
    pub state: Readiness,
    /// Why the gallery is unavailable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

/// Whether this server has the gallery in memory.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Readiness {
    Ready,
    Loading,
    Unavailable,
}

impl Service {
    /// Those that `access` reaches.
    pub async fn galleries(&self, access: &Access) -> Result<Vec<GalleryInfo>> {
        let mut rows = self.store.galleries().await?;
        rows.retain(|row| access.reaches(row.name.as_deref()));
        rows.into_iter().map(|row| self.show(row)).collect()
    }

    pub async fn gallery(&self, name: &Name, min_revision: Option<i64>) -> Result<GalleryInfo> {
        self.show(self.gallery_row(name, min_revision).await?)
    }

    /// Also says whether the gallery is new.
    pub async fn configure(
        self: &Arc<Self>,
        name: Name,
        patch: SettingsPatch,
    ) -> Result<(GalleryInfo, bool)> {
        self.detach(async move |service| {
            let new = Settings::new(patch.pipeline.unwrap_or_default(), patch.size);
            let mut write = service
                .store
                .write_or_create(&name, &new.to_stored())
                .await?;
            let before = write.gallery().clone();
            let mut settings = Settings::of(&before)?;
            let needed_before = footprint(&settings, &before);
            settings.apply(patch)?;
            settings.check(&service.config)?;
            service.admit_bytes(footprint(&settings, &before).saturating_sub(needed_before))?;
            write.set_settings(settings.to_stored().settings);
            let created = write.creates();
            let row = service.publish(&name, write).await?;
            service.review_retention.notify_one();
            Ok((service.show(row)?, created))
        })
        .await
    }

    pub async fn erase_gallery(self: &Arc<Self>, name: Name) -> Result<()> {
        self.detach(async move |service| {
            let mut write = service.begin(&name).await?;
            write.erase_gallery();
            service.publish(&name, write).await.map(drop)
        })
        .await
    }

    /// Straight from the store, which has every acknowledged write.
    pub(super) async fn gallery_row(
        &self,
        name: &Name,
        min_revision: Option<i64>,
    ) -> Result<GalleryRow> {
        let row = self
            .store
            .gallery(name)
            .await?
            .ok_or_else(no_such_gallery)?;
        match min_revision {
            Some(wanted) if wanted > row.revision => Err(Code::RevisionAhead.because(format!(
                "the gallery is at revision {}, not {wanted}; send a revision that a write to it returned",
                row.revision
            ))),
            _ => Ok(row),
        }
    }

    pub(super) fn show(&self, row: GalleryRow) -> Result<GalleryInfo> {
        let settings = Settings::of(&row)?;
        let (pipeline, rate) = (settings.pipeline(), settings.false_match_rate.get());
        let (state, snapshot, detail) = match self.registry.of(&row).map(|live| live.state()) {
            Some(State::Ready(snapshot)) => (Readiness::Ready, Some(snapshot), None),
            Some(State::Unavailable(error)) => (Readiness::Unavailable, None, Some(error.detail)),
            Some(State::Loading) | None => (Readiness::Loading, None, None),
        };
        Ok(GalleryInfo {
            pipeline: pipeline.kind(),
            size: pipeline.size(),
            method: settings.method,
            params: settings.recipe()?.params,
            false_match_rate: rate,
            retention_days: settings.retention_days,
            dimensions: dimensions(pipeline, &row),
            subjects: row.subjects,
            faces: row.faces,
            revision: row.revision,
            trained_revision: snapshot
                .as_ref()
                .map_or(0, |it| it.trained_revision.min(row.revision)),
            threshold: snapshot.map(|it| it.model.threshold(rate)),
            state,
            detail,
            name: row.name.unwrap_or_default(),
        })
    }
}
