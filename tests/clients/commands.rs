use std::fs;

use axum::Router;
use axum::http::StatusCode;
use axum::response::Redirect;
use axum::routing::get;
use serde_json::{Value, json};

use crate::faces;
use crate::server::{Server, asset};
use crate::shell::{Outcome, Shell, mock, parse};

#[tokio::test]
async fn healthcheck_finds_the_server_from_its_settings() {
    let mut server = Server::with(&[("api_key", "secret")]).await;
    let shell = Shell::new(&server.api.url);
    let listen = server.api.url.replace("http://127.0.0.1", "0.0.0.0");
    let proxy = mock(Router::new()).await;
    let mut check = shell.command("healthcheck");
    check
        .env_remove("FACESPAN_URL")
        .env("FACESPAN_LISTEN", listen);
    check
        .env("http_proxy", proxy)
        .env_remove("no_proxy")
        .env_remove("NO_PROXY");
    assert_eq!(Outcome::of(&mut check).await.ok(), "ready\n");

    let elsewhere = Redirect::temporary(&format!("{}/readyz", server.api.url));
    let others = Router::new()
        .route(
            "/busy/readyz",
            get(async || StatusCode::SERVICE_UNAVAILABLE),
        )
        .route("/moved/readyz", get(async move || elsewhere))
        .route("/other/readyz", get(async || "{}"));
    let others = mock(others).await;
    for (path, reason) in [
        ("busy", "503"),
        ("moved/", "307"),
        ("other", "not facespan"),
    ] {
        shell
            .run(&format!("healthcheck --url {others}/{path}"))
            .await
            .fails(reason);
    }
    server.kill();
    shell.run("healthcheck").await.fails("is facespan running");
}

#[tokio::test]
async fn identify_has_a_table_for_people_and_json_for_scripts() {
    let server = Server::start().await;
    let shell = Shell::new(&server.api.url);
    shell.write_people(&["Ada", "Bob", "Eve"]);
    shell.write("bob\x1b[1m.png", faces::png(1, 5));
    shell.write("stranger.png", faces::png(9, 0));
    shell.run("identify stranger.png").await.fails("--gallery");
    shell.run("enroll people --pipeline crop").await.ok();

    let table = shell
        .run("identify bob\x1b[1m.png missing.png stranger.png")
        .await
        .fails("missing.png");
    let rows: Vec<_> = table
        .lines()
        .map(|row| Vec::from_iter(row.split_whitespace().take(2)))
        .collect();
    assert_eq!(
        rows,
        [
            ["file", "subject"],
            ["bob\\u001b[1m.png", "Bob"],
            ["stranger.png", "(unknown)"]
        ]
    );

    let lines = shell
        .run("identify --json --top 2 --method nn stranger.png bob\x1b[1m.png")
        .await
        .ok();
    let [stranger, bob] = &Vec::from_iter(lines.lines().map(parse))[..] else {
        panic!("{lines}");
    };
    assert_eq!(stranger["faces"][0]["subject"], Value::Null);
    assert_eq!(
        (&bob["file"], &bob["method"]),
        (&json!("bob\x1b[1m.png"), &json!("nn"))
    );
    assert_eq!(bob["faces"][0]["candidates"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_key_works_on_its_own_gallery_until_it_is_revoked() {
    let server = Server::with(&[("api_key", "secret")]).await;
    let shell = Shell::new(&server.api.url);
    shell.write_people(&["Ada"]);
    shell.write("admin", "\u{feff}secret\r\n");
    shell.run("keys list").await.fails("--api-key");

    let key = shell
        .run("keys create --role enroll --gallery door --api-key-file admin")
        .await
        .ok();
    shell.write("key", &key);
    shell
        .run("enroll people --pipeline pixels --api-key-file key")
        .await
        .ok();
    assert_eq!(
        server.api.get("/v1/galleries/door").await.expect(200)["faces"],
        3
    );

    let table = shell.run("keys --api-key secret list").await.ok();
    assert!(
        table.contains("enroll  door") && !table.contains(key.trim()),
        "{table}"
    );
    let list = parse(shell.run("keys list --json --api-key secret").await.ok());
    let id = list["keys"][0]["id"].as_str().unwrap();
    shell
        .run(&format!("keys revoke {id} --api-key secret"))
        .await
        .ok();
    shell
        .run("enroll people --api-key-file key")
        .await
        .fails("revoked");
}

#[tokio::test]
async fn completions_know_the_commands_and_help_shows_no_key() {
    let shell = Shell::new("");
    for name in ["bash", "zsh", "fish"] {
        let script = shell.run(&format!("completions {name}")).await.ok();
        assert!(script.contains("enroll") && script.contains("false-match-rate"));
    }
    let help = Outcome::of(
        shell
            .command("enroll --help")
            .env("FACESPAN_API_KEY", "hunter2"),
    )
    .await
    .ok();
    assert!(help.contains("--api-key") && !help.contains("hunter2"));
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
async fn models_pull_fetches_what_is_missing_or_damaged() {
    let serve = async |uri: axum::http::Uri| {
        fs::read(asset("models").join(uri.path().rsplit('/').next().unwrap())).unwrap()
    };
    let (hub, empty_hub) = (
        mock(Router::new().fallback(serve)).await,
        mock(Router::new()).await,
    );
    let shell = Shell::new("");
    let pull = async |hub: &str| {
        let mut command = shell.command("models pull --models-dir models");
        Outcome::of(command.env("HF_ENDPOINT", hub).env("NO_PROXY", "127.0.0.1")).await
    };
    pull(&empty_hub).await.fails("404");
    let files = pull(&hub).await.ok();
    assert_eq!(files.lines().count(), 2);
    assert_eq!(pull(&empty_hub).await.ok(), files);

    let first = files.lines().next().unwrap();
    shell.write(first, "damaged");
    pull(&hub).await.ok();
    let name = first.strip_prefix("models/").unwrap();
    assert_eq!(
        fs::read(shell.dir().join(first)).unwrap(),
        fs::read(asset("models").join(name)).unwrap()
    );
}
