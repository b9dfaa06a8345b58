use serde_json::{Value, json};

use super::CompreFace;
use crate::forms::photo;
use crate::server::Server;

fn is_match(verdict: &Value) -> bool {
    let similarity = verdict["similarity"].as_f64().unwrap();
    assert!(!(0.4..0.6).contains(&similarity), "{verdict}");
    similarity >= 0.6
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
async fn double_takes_calls_work_from_an_empty_server() {
    let server = Server::with_models().await;
    let api = CompreFace::new(&server, &server.key("enroll", Some("home")).await);
    let recognize = "/recognition/recognize?face_plugins=undefined&det_prob_threshold=0.8";
    let first = async |name| {
        api.upload(recognize, &photo(name)).await.expect(200)["result"][0]["subjects"].take()
    };

    assert_eq!(first("obama").await, json!([]));
    api.upload("/recognition/faces?subject=a", &photo("two_people"))
        .await
        .numbered(400, 31);
    server.api.get("/v1/galleries/home").await.expect(404);
    api.add("a", &photo("obama")).await;
    assert!(is_match(&first("obama3").await[0]));
    assert!(!is_match(&first("biden").await[0]));
    api.upload(
        "/recognition/recognize?det_prob_threshold=1",
        &photo("obama"),
    )
    .await
    .numbered(400, 28);
    api.call("DELETE /recognition/faces?subject=a")
        .await
        .expect(200);
    assert_eq!(first("obama").await, json!([]));
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
async fn embeddings_from_the_calculator_stand_in_for_photos() {
    let server = Server::with_models().await;
    let api = CompreFace::new(&server, "");
    let embedding = async |name| {
        let answer = api
            .upload("/detection/detect?face_plugins=calculator", &photo(name))
            .await;
        answer.expect(200)["result"][0]["embedding"].take()
    };
    let (enrolled, same, other) = (
        embedding("obama").await,
        embedding("obama3").await,
        embedding("biden").await,
    );
    let id = api.add("a", &photo("obama")).await;

    let body = json!({"embeddings": [other, same]});
    let answer = api
        .json("POST /recognition/embeddings/recognize", body.clone())
        .await
        .expect(200);
    assert_eq!(
        [0, 1].map(|n| is_match(&answer["result"][n]["similarities"][0])),
        [false, true]
    );
    let pair = json!({"source": enrolled, "targets": [other, same]});
    for answer in [
        api.json(
            &format!("POST /recognition/embeddings/faces/{id}/verify"),
            body,
        )
        .await,
        api.json("POST /verification/embeddings/verify", pair).await,
    ] {
        let result = &answer.expect(200)["result"];
        assert_eq!([0, 1].map(|n| is_match(&result[n])), [true, false]);
        assert_eq!(result[0]["embedding"], same);
    }

    let crop = api
        .call(&format!("GET /recognition/faces/{id}/img"))
        .await
        .body;
    let answer = api
        .upload("/recognition/recognize?detect_faces=false", &crop)
        .await
        .expect(200);
    assert!(is_match(&answer["result"][0]["subjects"][0]));
    assert_eq!(answer["result"][0]["box"]["probability"], 1.0);
}
