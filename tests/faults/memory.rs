use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use image::ImageFormat;
use rand::prelude::*;

use crate::server::Server;
use crate::{IDENTIFY, ada_at, encoded, enrol_ada};

/// `VmRSS` is what the server holds now, and `VmHWM` the most it ever has.
fn megabytes(server: &Server, measure: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.pid())).unwrap();
    let line = status
        .lines()
        .find(|line| line.starts_with(measure))
        .unwrap();
    line.split_whitespace()
        .nth(1)
        .unwrap()
        .parse::<u64>()
        .unwrap()
        * 1024
        / 1_000_000
}

#[tokio::test]
async fn a_tiny_file_that_claims_a_huge_size_costs_nothing() {
    let server = Server::start().await;
    enrol_ada(&server).await;
    let before = megabytes(&server, "VmHWM");
    let detail = server
        .api
        .post(IDENTIFY, "P5 60000 60000 255\n...")
        .await
        .refused(413, "image_too_large");
    assert!(detail.contains("120 megapixels"), "{detail}");
    assert!(megabytes(&server, "VmHWM") < before + 20);
}

/// Sends 64 photos of 120 megapixels at once, in the format that can be decoded reduced and in one that cannot.
async fn flood_with_largest_photos(server: &Server, path: &str) {
    let photo = ada_at(12_000, 10_000);
    for format in [ImageFormat::Jpeg, ImageFormat::Png] {
        let file = encoded(&photo, format);
        let replies = join_all((0..64).map(|_| server.api.post(path, file.clone()))).await;
        assert!(
            replies.iter().any(|reply| reply.status == 200),
            "{}",
            replies[0].text()
        );
        assert!(
            replies
                .iter()
                .all(|reply| [200, 503].contains(&reply.status))
        );
    }
    let peak = megabytes(server, "VmHWM");
    assert!(peak < 2000, "{peak} MB");
}

#[tokio::test]
async fn the_largest_photos_stay_within_the_budget_as_crops() {
    let server = Server::with(&[("workers", "2")]).await;
    enrol_ada(&server).await;
    flood_with_largest_photos(&server, IDENTIFY).await;
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
async fn the_largest_photos_stay_within_the_budget_when_searched_for_faces() {
    let mut server = Server::with_models().await;
    server.restart_with(&[("workers", "2")]).await;
    flood_with_largest_photos(&server, "/v1/detect").await;
}

/// Compares the least that the server holds in the last quarter of 20,000 requests with the most in the first.
async fn stays_flat(server: &Server, path: &str) {
    let mut rng = StdRng::seed_from_u64(6);
    let formats = [
        ImageFormat::Jpeg,
        ImageFormat::Jpeg,
        ImageFormat::Png,
        ImageFormat::Bmp,
    ];
    let files = Vec::from_iter((0..200).map(|index| {
        let longest = if index % 25 == 0 { 1600 } else { 300 };
        let image = ada_at(rng.random_range(40..longest), rng.random_range(40..longest));
        encoded(&image, formats[index % formats.len()])
    }));
    let mut held = Vec::new();
    for _ in 0..20 {
        let calls = stream::iter(0..1000).map(|_| {
            server
                .api
                .post(path, files.choose(&mut rng).unwrap().clone())
        });
        calls
            .buffer_unordered(4)
            .for_each(async |reply| drop(reply.expect(200)))
            .await;
        held.push(megabytes(server, "VmRSS"));
    }
    let (early, late) = (
        held[..5].iter().max().unwrap(),
        held[15..].iter().min().unwrap(),
    );
    assert!(*late <= early + 8, "{held:?} MB");
}

#[tokio::test]
async fn memory_is_flat_over_crops_of_varied_sizes() {
    let server = Server::start().await;
    enrol_ada(&server).await;
    stays_flat(&server, IDENTIFY).await;
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
async fn memory_is_flat_over_photos_of_varied_sizes() {
    stays_flat(&Server::with_models().await, "/v1/detect").await;
}
