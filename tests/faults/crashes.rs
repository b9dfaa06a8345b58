use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::future::join_all;
use rand::prelude::*;
use reqwest::Method;
use serde_json::json;

use crate::server::{Client, Reply, Server};
use crate::vectors::vector;

const GALLERY: &str = "/v1/galleries/staff";
const WRITERS: u64 = 4;
const PEOPLE_EACH: u64 = 6;

/// One writer's people. Nobody else writes to them, so it knows what they must be.
struct Writer {
    rng: StdRng,
    /// How many faces each person has, by acknowledged writes.
    faces: BTreeMap<u64, usize>,
    /// What the write that got no answer would have made of a person.
    unanswered: Option<(u64, usize)>,
    acknowledged: usize,
}

impl Writer {
    async fn write_until_killed(&mut self, api: Client) {
        loop {
            let (&person, &had) = self.faces.iter().choose(&mut self.rng).unwrap();
            let subject = format!("{GALLERY}/subjects/{person}");
            let sent = self.rng.random_range(2..6);
            let vectors = Vec::from_iter((0..sent).map(|_| vector(person, self.rng.random())));
            let send = |method| {
                api.request(method, &format!("{subject}/faces"))
                    .json(&json!({"vectors": vectors}))
            };
            let (request, outcome) = match self.rng.random_range(0..3) {
                0 if had > 0 => (api.request(Method::DELETE, &subject), 0),
                1 => (send(Method::PUT), sent),
                _ => (send(Method::POST), had + sent),
            };
            let Ok(reply) = Reply::try_to(request).await else {
                return self.unanswered = Some((person, outcome));
            };
            assert!(reply.status < 300, "{}", reply.text());
            self.faces.insert(person, outcome);
            self.acknowledged += 1;
        }
    }

    async fn check(&mut self, api: &Client) {
        for (&person, expected) in &mut self.faces {
            let reply = api.get(&format!("{GALLERY}/subjects/{person}")).await;
            let found = match reply.status {
                404 => 0,
                _ => reply.expect(200)["faces"].as_array().unwrap().len(),
            };
            assert!(
                found == *expected || self.unanswered == Some((person, found)),
                "{person} has {found}, not {expected}"
            );
            assert_eq!(reply.status == 404, found == 0);
            *expected = found;

            let answer = api
                .post(
                    &format!("{GALLERY}/identify"),
                    json!({"vector": vector(person, 0)}),
                )
                .await
                .expect(200);
            assert_eq!(
                answer["faces"][0]["candidates"][0]["subject"] == person.to_string().as_str(),
                found > 0
            );
        }
    }
}

#[tokio::test]
async fn fifty_kills_lose_no_acknowledged_write_and_split_none() {
    let mut server = Server::start().await;
    server
        .api
        .put(GALLERY, json!({"pipeline": "vector", "method": "nn"}))
        .await
        .expect(201);
    let mut writers = Vec::from_iter((0..WRITERS).map(|writer| {
        Writer {
            rng: StdRng::seed_from_u64(writer),
            faces: (0..PEOPLE_EACH)
                .map(|person| (writer * PEOPLE_EACH + person, 0))
                .collect(),
            unanswered: None,
            acknowledged: 0,
        }
    }));

    for round in 0..50 {
        let api = server.api.clone();
        let writing = join_all(
            writers
                .iter_mut()
                .map(|writer| writer.write_until_killed(api.clone())),
        );
        let kill = async {
            tokio::time::sleep(Duration::from_millis(40 + 3 * round)).await;
            server.kill();
        };
        tokio::join!(writing, kill);
        server.restart().await;
        for writer in &mut writers {
            writer.check(&server.api).await;
        }
        let faces: usize = writers
            .iter()
            .flat_map(|writer| writer.faces.values())
            .sum();
        assert_eq!(server.api.get(GALLERY).await.expect(200)["faces"], faces);
    }
    assert!(writers.iter().all(|writer| writer.acknowledged > 10));
}
