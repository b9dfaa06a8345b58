//! Writes go to three replicas while one is killed and the database crashes.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use futures_util::future::join_all;
use reqwest::{Method, RequestBuilder};
use tokio::time::sleep;

use crate::cluster::Cluster;
use crate::people::*;
use crate::server::{Client, Reply, eventually};

const WRITERS_PER_REPLICA: usize = 3;

#[derive(Default)]
struct Ledger {
    /// Whether each person is enrolled, or None if the last call about them got no clear answer.
    people: RefCell<BTreeMap<u64, Option<bool>>>,
    /// Each acknowledged enrolment's.
    revisions: RefCell<Vec<i64>>,
    done: Cell<bool>,
}

impl Ledger {
    /// Enrols new people, and erases every third of them again.
    async fn write_to(&self, api: &Client) {
        while !self.done.get() {
            let person = self.people.borrow().len() as u64;
            let enrol = api
                .request(Method::POST, &faces_of(person))
                .json(&face(person));
            let Some(reply) = self.call(person, enrol, true).await else {
                continue;
            };
            let revision = reply.expect(201)["revision"].as_i64().unwrap();
            self.revisions.borrow_mut().push(revision);
            if person.is_multiple_of(3) {
                self.call(person, api.request(Method::DELETE, &subject(person)), false)
                    .await;
            }
        }
    }

    async fn call(&self, person: u64, request: RequestBuilder, enrols: bool) -> Option<Reply> {
        self.people.borrow_mut().insert(person, None);
        match Reply::try_to(request).await {
            Ok(reply) if reply.status < 300 => {
                self.people.borrow_mut().insert(person, Some(enrols));
                return Some(reply);
            }
            Ok(reply) => drop(reply.refused(503, "database_unavailable")),
            Err(_) => {}
        }
        sleep(PROMISE / 4).await;
        None
    }

    async fn some_more_writes(&self) {
        let goal = self.revisions.borrow().len() + 60;
        let reached = async || (self.revisions.borrow().len() >= goal).then_some(());
        eventually("writes are acknowledged", reached).await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn nothing_acknowledged_is_lost_and_all_agree() {
    let cluster = Cluster::create();
    let mut servers: [_; 3] = replicas(&cluster.url).await;
    let apis = servers.each_ref().map(|server| server.api.clone());
    let ledger = Ledger::default();

    let writers = apis.iter().cycle().take(apis.len() * WRITERS_PER_REPLICA);
    let faults = async {
        ledger.some_more_writes().await;
        servers[0].kill();
        ledger.some_more_writes().await;
        cluster.crash();
        sleep(PROMISE).await;
        cluster.start();
        ledger.some_more_writes().await;
        ledger.done.set(true);
    };
    tokio::join!(join_all(writers.map(|api| ledger.write_to(api))), faults);
    servers[0].restart().await;

    let mut revisions = ledger.revisions.take();
    revisions.sort();
    assert!(
        revisions.is_sorted_by(|a, b| a < b),
        "two writes shared a revision"
    );

    let people = ledger.people.take();
    let mut all = Vec::new();
    for server in &servers {
        until_ready(&server.api).await;
        all.push(answers(&server.api, people.keys().copied()).await);
    }
    let mut named = 0;
    for (index, (person, enrolled)) in people.iter().enumerate() {
        let answer = &all[0][index];
        assert_eq!([&all[1][index], &all[2][index]], [answer; 2]);
        let is_named = answer["faces"][0]["subject"] == person.to_string().as_str();
        assert!(
            enrolled.is_none_or(|enrolled| enrolled == is_named),
            "{person}: {answer}"
        );
        named += i64::from(is_named);
    }
    let gallery = servers[0].api.get(GALLERY).await.expect(200);
    assert_eq!([&gallery["subjects"], &gallery["faces"]], [named; 2]);
}
