use serde_json::{Value, json};

use crate::faces::png;
use crate::server::Server;
use crate::vectors::{LENGTH, bulk_load, vector};
use crate::{base64, column};

const METHODS: [&str; 8] = ["lcdrc", "ktsrc", "lrc", "ldrc", "tptsr", "crc", "src", "nn"];

#[tokio::test]
async fn the_enrolled_are_named_and_a_stranger_is_not() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    let ada = staff.enrol_drawn("Ada", 1).await;
    staff.enrol_drawn("Grace", 2).await;
    server
        .api
        .patch(&staff.subject("Ada", ""), json!({"metadata": {"floor": 3}}))
        .await
        .expect(200);

    let face = staff.identify_drawn(1).await;
    assert_eq!(face["subject"], "Ada");
    assert!(face["score"].as_f64() >= face["threshold"].as_f64());
    assert_eq!(column(&face["candidates"], "subject"), ["Ada", "Grace"]);
    assert_eq!(face["candidates"][0]["metadata"], json!({"floor": 3}));
    assert!(column(&ada["faces"], "id").contains(&column(&face["candidates"], "face_id")[0]));
    assert_eq!(staff.identify_drawn(50).await["subject"], Value::Null);

    let one = server
        .api
        .post(&staff.at("/identify?top=1"), png(2, 9))
        .await
        .expect(200);
    assert_eq!(column(&one["faces"][0]["candidates"], "subject"), ["Grace"]);
    assert_eq!(
        (&one["method"], &one["revision"]),
        (&json!("lcdrc"), &json!(3))
    );
}

#[tokio::test]
async fn verification_and_comparison_are_one_to_one() {
    let server = Server::start().await;
    let (api, staff) = (&server.api, server.gallery("staff"));
    staff.enrol_drawn("Ada", 1).await;
    staff.enrol_drawn("Grace", 2).await;
    for (person, expected) in [(1, json!("Ada")), (2, Value::Null)] {
        let answer = api
            .post(&staff.subject("Ada", "/verify"), png(person, 9))
            .await
            .expect(200);
        assert_eq!(answer["faces"][0]["subject"], expected);
        assert_eq!(
            column(&answer["faces"][0]["candidates"], "subject"),
            ["Ada"]
        );

        let pair = json!({"images": [base64(&png(1, 0)), base64(&png(person, 9))]});
        assert_eq!(
            api.post("/v1/compare?pipeline=crop", pair)
                .await
                .expect(200)["match"],
            person == 1
        );
    }
    api.post(&staff.subject("Bob", "/verify"), png(1, 9))
        .await
        .refused(404, "subject_not_found");
    api.post("/v1/compare?pipeline=crop", png(1, 9))
        .await
        .refused(400, "invalid_request");
}

#[tokio::test]
async fn the_next_call_sees_each_enrolment_and_erasure() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    staff.import(&bulk_load(1000..1200, 3)).await;
    for person in 0..40 {
        let name = person.to_string();
        staff.enrol_vectors(&name, person).await;
        assert_eq!(staff.identify_vector(person).await["subject"], name);
        if person % 2 == 0 {
            server
                .api
                .delete(&staff.subject(&name, ""))
                .await
                .expect(204);
            let face = staff.identify_vector(person).await;
            assert!(!column(&face["candidates"], "subject").contains(&name));
        }
    }
    let trained = staff.train().await;
    assert_eq!(trained["trained_revision"], trained["revision"]);
}

#[tokio::test]
async fn every_method_works_on_degenerate_galleries() {
    let server = Server::start().await;
    let api = &server.api;
    let shots = |person, count| Vec::from_iter((0..count).map(|shot| vector(person, shot)));
    let doubled = vector(1, 0).iter().map(|value| value * 2.0).collect();
    let shapes = [
        ("empty", vec![]),
        ("one face", vec![shots(1, 1)]),
        ("one subject", vec![shots(1, 4)]),
        ("one face each", vec![shots(1, 1), shots(2, 1), shots(3, 1)]),
        ("duplicates", vec![vec![vector(1, 0), doubled], shots(2, 2)]),
        (
            "more faces than dimensions",
            vec![
                shots(1, LENGTH as u64),
                shots(2, LENGTH as u64),
                shots(3, 5),
            ],
        ),
    ];
    for (shape, subjects) in shapes {
        let gallery = server.gallery(shape);
        api.put(&gallery.path, json!({"pipeline": "vector"}))
            .await
            .expect(201);
        for (index, faces) in subjects.iter().enumerate() {
            gallery
                .send_vectors(&index.to_string(), faces)
                .await
                .expect(201);
        }
        for method in METHODS {
            api.post(&gallery.at(&format!("/train?method={method}")), "")
                .await
                .expect(200);
            let path = gallery.at(&format!("/identify?method={method}"));
            let probes = json!({"vectors": [vector(1, 99), vector(77, 0)]});
            let answer = api.post(&path, probes).await.expect(200);
            let [known, stranger] = &answer["faces"].as_array().unwrap()[..] else {
                panic!("{answer}")
            };
            let expected = if subjects.is_empty() {
                Value::Null
            } else {
                json!("0")
            };
            assert_eq!(known["subject"], expected, "{shape}, {method}: {known}");
            assert_eq!(
                stranger["subject"],
                Value::Null,
                "{shape}, {method}: {stranger}"
            );
            assert_eq!(answer["method"], method);
        }
    }
}

#[tokio::test]
async fn a_restart_after_a_kill_gives_the_same_answers() {
    let mut server = Server::start().await;
    for person in 0..12 {
        server
            .gallery("staff")
            .enrol_drawn(&person.to_string(), person)
            .await;
    }
    server
        .api
        .delete(&server.gallery("staff").subject("3", ""))
        .await
        .expect(204);

    async fn answers(server: &Server) -> Vec<Value> {
        let (staff, mut answers) = (server.gallery("staff"), Vec::new());
        for method in ["lcdrc", "ktsrc"] {
            server
                .api
                .post(&staff.at(&format!("/train?method={method}")), "")
                .await
                .expect(200);
            for person in 0..16 {
                let path = staff.at(&format!("/identify?method={method}"));
                answers.push(server.api.post(&path, png(person, 9)).await.expect(200));
            }
        }
        answers
    }
    let before = answers(&server).await;
    server.restart().await;
    assert_eq!(answers(&server).await, before);
}

#[tokio::test]
async fn a_revision_that_no_write_gave_is_refused() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    staff.enrol_drawn("Ada", 1).await;
    server
        .api
        .post(&staff.at("/identify?min_revision=1"), png(1, 9))
        .await
        .expect(200);
    server
        .api
        .post(&staff.at("/identify?min_revision=2"), png(1, 9))
        .await
        .refused(409, "revision_ahead");
}
