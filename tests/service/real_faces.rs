//! The public face sets, over HTTP with default settings.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::server::{Server, asset};
use crate::{Gallery, base64, column};

fn sorted(folder: PathBuf) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(
        std::fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path()),
    );
    paths.sort();
    paths
}

fn read(path: &str) -> Vec<u8> {
    std::fs::read(asset(path)).unwrap()
}

/// Enrols the first `enrolled` images of each person, and gives up to five more of each as probes.
async fn enrol_set(
    gallery: &Gallery,
    set: &str,
    enrolled: usize,
    query: &str,
) -> Vec<(String, Vec<u8>)> {
    let mut probes = Vec::new();
    for person in sorted(asset(set)).into_iter().filter(|path| path.is_dir()) {
        let name = person.file_name().unwrap().to_str().unwrap().to_owned();
        let mut images = sorted(person)
            .into_iter()
            .map(|path| std::fs::read(path).unwrap());
        for image in images.by_ref().take(enrolled) {
            let reply = gallery
                .api
                .post(&gallery.subject(&name, &format!("/faces?{query}")), image)
                .await;
            // A few of LFW's photos are too blurred to enrol.
            assert!([201, 422].contains(&reply.status), "{}", reply.text());
        }
        probes.extend(images.take(5).map(|image| (name.clone(), image)));
    }
    probes
}

/// Checks the share of probes whose own person is ranked first, and returns every answer.
async fn rank(
    gallery: &Gallery,
    probes: &[(String, Vec<u8>)],
    method: &str,
    least: f64,
) -> Vec<Value> {
    gallery
        .api
        .post(&gallery.at(&format!("/train?method={method}")), "")
        .await
        .expect(200);
    let path = gallery.at(&format!("/identify?face=central&method={method}"));
    let (mut answers, mut right) = (Vec::new(), 0.0);
    for (name, image) in probes {
        let answer = gallery.api.post(&path, image.clone()).await.expect(200);
        right += f64::from(answer["faces"][0]["candidates"][0]["subject"] == *name);
        answers.push(answer);
    }
    let share = right / probes.len() as f64;
    assert!(
        share >= least,
        "{method} ranks {share} of {} first",
        probes.len()
    );
    answers
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
async fn orl_is_recognised_in_a_crop_gallery() {
    let server = Server::start().await;
    let orl = server.gallery("orl");
    let probes = enrol_set(&orl, "data/orl", 5, "pipeline=crop").await;
    rank(&orl, &probes, "lcdrc", 0.98).await;
    rank(&orl, &probes, "ktsrc", 0.96).await;
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
async fn lfw_is_recognised_in_a_photo_gallery_before_and_after_a_kill() {
    let mut server = Server::with_models().await;
    let lfw = server.gallery("lfw");
    let probes = enrol_set(&lfw, "data/lfw/people", 3, "face=central").await;
    rank(&lfw, &probes, "ktsrc", 0.99).await;
    let before = rank(&lfw, &probes, "lcdrc", 0.99).await;
    server.restart().await;
    assert!(rank(&server.gallery("lfw"), &probes, "lcdrc", 0.99).await == before);
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
async fn the_faces_of_a_group_photo_are_chosen_and_named_once_each() {
    let mut server = Server::with_models().await;
    let (api, group) = (&server.api, server.gallery("group"));
    let photo = read("data/photos/scientists.jpg");
    let detected = api.post("/v1/detect", photo.clone()).await.expect(200)["faces"].take();
    let refusal = api
        .post(&group.subject("0", "/faces"), photo.clone())
        .await
        .expect(422);
    assert_eq!(
        (&refusal["code"], &refusal["boxes"][1]),
        (&json!("several_faces"), &detected[1]["box"])
    );

    for index in ["0", "1"] {
        api.post(
            &group.subject(index, &format!("/faces?face={index}")),
            photo.clone(),
        )
        .await
        .expect(201);
    }
    let path = group.at("/identify?false_match_rate=0.5");
    let mut faces = api.post(&path, photo.clone()).await.expect(200)["faces"].take();
    assert_eq!(faces.as_array().unwrap().len(), 29);
    faces
        .as_array_mut()
        .unwrap()
        .retain(|face| !face["subject"].is_null());
    assert_eq!(column(&faces, "subject"), ["0", "1"]);

    server.restart_with(&[("max_faces_per_photo", "28")]).await;
    assert!(
        server
            .api
            .post(&path, photo)
            .await
            .refused(422, "limit_exceeded")
            .contains("28")
    );
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
async fn two_photos_are_compared() {
    let server = Server::with_models().await;
    let people = sorted(asset("data/lfw/people"));
    let photo = |person: usize, shot: usize| {
        base64(&std::fs::read(&sorted(people[person].clone())[shot]).unwrap())
    };
    for (other, same) in [(photo(0, 1), true), (photo(1, 0), false)] {
        let pair = json!({"images": [photo(0, 0), other]});
        assert_eq!(
            server
                .api
                .post("/v1/compare?face=central", pair)
                .await
                .expect(200)["match"],
            same
        );
    }
    assert!(server.api.get("/readyz").await.expect(200)["runtime"].is_string());
}
