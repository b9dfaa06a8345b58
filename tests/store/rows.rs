//! What goes in comes out, the same on both databases.

use facespan::store::{FaceFeatures, KeyRow, SubjectRow};

use crate::fixture::{Fixture, add, face};
use crate::postgres::Database;

on_both!(
    a_face_comes_back_as_it_went_in,
    one_gallery_cannot_reach_anothers_faces,
    names_are_searched_as_text_and_paged_by_code_point,
    pages_in_order_of_enrolment,
    features_are_only_ever_upgraded,
    keys_have_a_revision,
);

fn names(subjects: Vec<SubjectRow>) -> Vec<String> {
    subjects.into_iter().map(|subject| subject.name).collect()
}

async fn a_face_comes_back_as_it_went_in(store: &Fixture) {
    let bytes: Vec<u8> = (0..=255).cycle().take(100_000).collect();
    let (name, metadata) = ("😀".repeat(200), r#"{"a": "\u0000é'"}"#);
    let mut write = store.begin("g").await;
    // A null comes first, as a prepared statement keeps the types of its first use.
    let subject = add(&mut write, &name, &[1]).await;
    let mut new = face(subject, 1 << 40);
    (new.content.crop, new.content.rect) = (Some(bytes.clone()), "[1,2,3,4]".into());
    let id = write.add_face(new).await.unwrap().id;
    write.set_metadata(subject, None).await.unwrap();
    write
        .set_metadata(subject, Some(metadata.into()))
        .await
        .unwrap();
    write.set_dimensions(2);
    let gallery = write.commit().await.unwrap().id;

    assert_eq!(store.row("g").await.dimensions, Some(2));
    let row = store.subject(gallery, &name).await.unwrap().unwrap();
    assert_eq!((row.faces, row.metadata.as_deref()), (2, Some(metadata)));
    let faces = store.whole_faces(&[subject]).await.unwrap();
    let (stored, sent) = (&faces[1].content, face(subject, 1 << 40).content);
    assert_eq!(
        (&stored.sha256, &stored.features),
        (&sent.sha256, &sent.features)
    );
    assert_eq!((&*stored.rect, stored.sent_at), ("[1,2,3,4]", 1 << 40));
    assert_eq!(faces[0].content.crop, None);
    assert!(store.crop(id).await.unwrap() == Some(bytes));
    assert!(store.features(&[]).await.unwrap().is_empty());
}

async fn one_gallery_cannot_reach_anothers_faces(store: &Fixture) {
    let ada = store.enrol("g", "Ada", &[1]).await;
    store.enrol("other", "Alan", &[2]).await;
    let face = store.faces(&[ada]).await.unwrap().remove(0);
    for (gallery, has_it) in [("g", true), ("other", false)] {
        let id = store.row(gallery).await.id;
        assert_eq!(store.face(id, face.id).await.unwrap().is_some(), has_it);
        let mut write = store.begin(gallery).await;
        assert_eq!(write.face(face.id).await.unwrap().is_some(), has_it);
        assert_eq!(
            write.faces_from(&face.sha256).await.unwrap().len(),
            usize::from(has_it)
        );
    }
}

async fn names_are_searched_as_text_and_paged_by_code_point(store: &Fixture) {
    let all = [
        "100%", "Ada", "O'Neil", "Zoë", "a!b", "a\\b", "a_b", "ada", "Éva",
    ];
    for name in all.iter().rev() {
        store.enrol("g", name, &[]).await;
    }
    let id = store.row("g").await.id;
    let search = async |text, after, limit| {
        names(store.search_subjects(id, text, after, limit).await.unwrap())
    };
    assert_eq!(search("", "", 99).await, all);
    assert_eq!(search("", "Ada", 2).await, all[2..4]);
    assert_eq!(search("", "Ada\0", 2).await, all[2..4]);
    assert_eq!(search("AD", "", 99).await, ["Ada", "ada"]);
    assert!(search("\0", "", 99).await.is_empty());
    for (text, name) in [
        ("%", "100%"),
        ("_", "a_b"),
        ("!", "a!b"),
        ("\\", "a\\b"),
        ("'", "O'Neil"),
        ("éV", "Éva"),
    ] {
        assert_eq!(search(text, "", 99).await, [name]);
    }
}

async fn pages_in_order_of_enrolment(store: &Fixture) {
    let first = store.enrol("g", "C", &[1, 2]).await;
    store.enrol("other", "X", &[9]).await;
    store.enrol("g", "B", &[3]).await;
    let last = store.enrol("g", "A", &[4]).await;
    let id = store.row("g").await.id;
    assert_eq!(
        names(store.subjects_after(id, 0, 2).await.unwrap()),
        ["C", "B"]
    );
    assert_eq!(
        names(store.subjects_after(id, first, 9).await.unwrap()),
        ["B", "A"]
    );
    assert_eq!(
        names(store.subjects(&[last, last + 1, first]).await.unwrap()),
        ["C", "A"]
    );
    let faces = store.faces_at(id, 1, 2).await.unwrap();
    assert_eq!(
        Vec::from_iter(faces.iter().map(|face| face.created_at)),
        [2, 3]
    );
}

async fn features_are_only_ever_upgraded(store: &Fixture) {
    let ada = store.enrol("g", "Ada", &[1]).await;
    let gallery = store.row("g").await.id;
    for version in [3, 2] {
        let face = FaceFeatures {
            version,
            features: vec![version as u8],
            ..store.features(&[ada]).await.unwrap().remove(0)
        };
        store.upgrade_features(gallery, &[&face]).await.unwrap();
        assert_eq!(store.features(&[ada]).await.unwrap()[0].features, [3]);
    }
    assert_eq!(store.row("g").await.revision, 1);
}

async fn keys_have_a_revision(store: &Fixture) {
    for (id, gallery) in [("a", None), ("b", Some("g".into()))] {
        let key = KeyRow {
            id: id.into(),
            sha256: vec![0; 32],
            role: "admin".into(),
            gallery,
            created_at: 1,
        };
        store.add_key(key).await.unwrap();
    }
    assert_eq!(store.keys_revision().await.unwrap(), 2);
    store.revoke_key("a").await.unwrap();
    assert_eq!(store.keys_revision().await.unwrap(), 3);
    let keys = store.keys().await.unwrap();
    assert_eq!((keys.len(), keys[0].gallery.as_deref()), (1, Some("g")));
}

async fn reopens_unless_a_later_release_has_migrated(store: Fixture) {
    store.enrol("g", "Ada", &[1]).await;
    let store = store.reopen().await.unwrap();
    assert_eq!(store.contents("g").await, "Ada 1");
    let later = sqlx::query("UPDATE _sqlx_migrations SET version = version + 900");
    later.execute(&mut store.connect().await).await.unwrap();
    let refusal = store.reopen().await.err().unwrap().to_string();
    assert!(refusal.contains("newer release"), "{refusal}");
}

#[tokio::test]
async fn sqlite_reopens() {
    reopens_unless_a_later_release_has_migrated(Fixture::sqlite().await).await;
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn postgres_reopens() {
    reopens_unless_a_later_release_has_migrated(Fixture::postgres().await).await;
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn the_databases_language_changes_no_order() {
    let database = Database::with("LOCALE_PROVIDER icu ICU_LOCALE 'sv'").await;
    names_are_searched_as_text_and_paged_by_code_point(&Fixture::on(Some(database)).await).await;
}
