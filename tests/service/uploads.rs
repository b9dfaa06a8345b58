use std::convert::Infallible;

use reqwest::multipart::{Form, Part};
use reqwest::{Body, Method};
use serde_json::json;

use crate::base64;
use crate::faces::png;
use crate::server::{Reply, Server};

#[tokio::test]
async fn an_image_gets_the_same_answer_however_it_is_sent() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    staff.enrol_drawn("Ada", 1).await;
    staff.train().await;
    let request = || server.api.request(Method::POST, &staff.at("/identify"));
    let labelled = |content_type| request().header("content-type", content_type);
    let (image, text) = (png(1, 9), base64(&png(1, 9)));
    let lines =
        Vec::from_iter(text.as_bytes().chunks(76).map(String::from_utf8_lossy)).join("\r\n");
    let chunks = Vec::from_iter(
        image
            .chunks(500)
            .map(|chunk| Ok::<_, Infallible>(chunk.to_vec())),
    );
    let part = || Part::bytes(image.clone());

    let expected = Reply::to(request().body(image.clone())).await.expect(200);
    assert_eq!(expected["faces"][0]["subject"], "Ada");
    let ways = [
        labelled("application/x-www-form-urlencoded").body(image.clone()),
        labelled("application/json").body(image.clone()),
        labelled("image/jpeg").body(image.clone()),
        labelled("multipart/form-data").body(image.clone()),
        request().body(Body::wrap_stream(futures_util::stream::iter(chunks))),
        request().multipart(Form::new().part("anything", part().file_name("wrong.txt"))),
        request().multipart(Form::new().part("nameless", part())),
        request().json(&json!({"image": text})),
        request().json(&json!({"images": [format!("data:image/gif;base64,{lines}")]})),
        request().body(format!(
            "\u{feff} {}",
            json!({"image": text.trim_end_matches('=')})
        )),
    ];
    for (way, request) in ways.into_iter().enumerate() {
        assert_eq!(Reply::to(request).await.expect(200), expected, "way {way}");
    }
}

#[tokio::test]
async fn what_is_not_an_image_is_explained() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    staff.enrol_drawn("Ada", 1).await;
    let request = || server.api.request(Method::POST, &staff.at("/identify"));
    for (request, hint) in [
        (request(), "no image"),
        (request().json(&json!({"images": []})), "no image"),
        (request().json(&json!({"img": ""})), "img"),
        (
            request().json(&json!({"image": "https://example.com/ada.png"})),
            "not fetched",
        ),
        (request().body(r#"{"image": "#), "JSON"),
        (
            request().multipart(Form::new().text("file", "ada.png")),
            "@",
        ),
        (
            request().body("--x\r\nContent-Disposition: form-data; name=a; filename=a\r\n\r\nabc"),
            "multipart",
        ),
    ] {
        let detail = Reply::to(request).await.refused(400, "invalid_request");
        assert!(detail.contains(hint), "{detail}");
    }
}
