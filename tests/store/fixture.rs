//! An empty store, and short ways to fill and read it. A face is a number here.

use std::ops::Deref;

use facespan::store::{FaceContent, GalleryRow, NewFace, NewGallery, NewSubject, Store, Write};
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use tempfile::TempDir;

use crate::postgres::Database;

pub struct Fixture {
    store: Store,
    folder: TempDir,
    pub database: Option<Database>,
}

impl Deref for Fixture {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}

impl Fixture {
    pub async fn sqlite() -> Self {
        Self::on(None).await
    }

    pub async fn postgres() -> Self {
        Self::on(Some(Database::create().await)).await
    }

    pub async fn on(database: Option<Database>) -> Self {
        let folder = TempDir::new().unwrap();
        let store = open(database.as_ref(), &folder).await.unwrap();
        Self {
            store,
            folder,
            database,
        }
    }

    pub async fn reopen(self) -> anyhow::Result<Self> {
        let Self {
            store,
            folder,
            database,
        } = self;
        store.close().await;
        drop(store);
        let store = open(database.as_ref(), &folder).await?;
        Ok(Self {
            store,
            folder,
            database,
        })
    }

    /// A connection that goes round the store.
    pub async fn connect(&self) -> AnyConnection {
        let file = format!(
            "sqlite:{}",
            self.folder.path().join("facespan.db").display()
        );
        let url = self
            .database
            .as_ref()
            .map_or(&file, |database| &database.url);
        AnyConnection::connect(url).await.unwrap()
    }

    pub async fn rows_in(&self, table: &str) -> i64 {
        let count = sqlx::query_scalar(AssertSqlSafe(format!("SELECT COUNT(*) FROM {table}")));
        count.fetch_one(&mut self.connect().await).await.unwrap()
    }

    pub async fn begin(&self, gallery: &str) -> Write<'_> {
        self.write_or_create(gallery, &new_gallery()).await.unwrap()
    }

    /// One write. Returns the subject's id.
    pub async fn enrol(&self, gallery: &str, subject: &str, faces: &[i64]) -> i64 {
        let mut write = self.begin(gallery).await;
        let id = add(&mut write, subject, faces).await;
        write.commit().await.unwrap();
        id
    }

    /// Returns the id of the unseen gallery.
    pub async fn staged(&self, subjects: &[(&str, &[i64])]) -> i64 {
        let id = self.start_staging(&new_gallery()).await.unwrap();
        let mut write = self.stage(id).await.unwrap();
        for (subject, faces) in subjects {
            add(&mut write, subject, faces).await;
        }
        write.commit_unseen().await.unwrap().id
    }

    pub async fn row(&self, gallery: &str) -> GalleryRow {
        self.gallery(gallery).await.unwrap().unwrap()
    }

    /// Like `Ada 1 2, Alan 3`, in order of name. Also checks the gallery's own counts.
    pub async fn contents(&self, gallery: &str) -> String {
        let row = self.row(gallery).await;
        let subjects = self
            .search_subjects(row.id, "", "", i64::MAX)
            .await
            .unwrap();
        assert_eq!(row.subjects, subjects.len() as i64);
        assert_eq!(
            row.faces,
            subjects.iter().map(|subject| subject.faces).sum::<i64>()
        );
        let mut texts = Vec::new();
        for subject in subjects {
            let faces = self.faces(&[subject.id]).await.unwrap();
            let mut numbers: Vec<_> = faces.iter().map(|face| face.created_at).collect();
            numbers.sort();
            texts.push(
                numbers
                    .iter()
                    .fold(subject.name, |text, n| format!("{text} {n}")),
            );
        }
        texts.join(", ")
    }

    pub async fn changed(&self, gallery: &str, after: i64) -> Vec<i64> {
        self.changed_subjects(&self.row(gallery).await, after)
            .await
            .unwrap()
    }

    pub async fn sweep_all(&self) {
        while self.sweep().await.unwrap() {}
    }
}

pub async fn open(database: Option<&Database>, folder: &TempDir) -> anyhow::Result<Store> {
    Store::open(database.map(|database| &*database.url), folder.path(), 10).await
}

pub fn new_gallery() -> NewGallery {
    NewGallery {
        pipeline: "vector".into(),
        settings: "{}".into(),
    }
}

/// Face `number`, which was also sent at that time.
pub fn face(subject_id: i64, number: i64) -> NewFace {
    let content = FaceContent {
        sha256: number.to_be_bytes().repeat(4),
        rect: String::new(),
        created_at: number,
        sent_at: number,
        version: 1,
        features: number.to_le_bytes().into(),
        crop: None,
    };
    NewFace {
        subject_id,
        content,
    }
}

/// Gives `subject` the faces, and returns its id.
pub async fn add(write: &mut Write<'_>, subject: &str, faces: &[i64]) -> i64 {
    let id = match write.subject(subject).await.unwrap() {
        Some(row) => row.id,
        None => write
            .add_subjects(&[NewSubject::named(subject)])
            .await
            .unwrap()[0],
    };
    write
        .add_faces(faces.iter().map(|&number| face(id, number)).collect())
        .await
        .unwrap();
    id
}

/// Subjects named by the numbers from 0, each with two faces. Returns their ids.
pub async fn add_crowd(write: &mut Write<'_>, size: usize) -> Vec<i64> {
    let subjects: Vec<_> = (0..size)
        .map(|n| NewSubject::named(&n.to_string()))
        .collect();
    let ids = write.add_subjects(&subjects).await.unwrap();
    let faces = ids
        .iter()
        .flat_map(|&id| [face(id, 2 * id), face(id, 2 * id + 1)]);
    write.add_faces(faces.collect()).await.unwrap();
    ids
}
