//! TLS, and what a server says when it cannot connect.

use std::process::Stdio;

use reqwest::Url;
use tempfile::TempDir;
use tokio::time::timeout;

use crate::cluster::Cluster;
use crate::people::*;
use crate::postgres::{execute, number};
use crate::server::{Server, eventually, facespan};

/// What a server prints as it fails to start with this line in its file of settings.
async fn refusal(line: &str) -> String {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("settings.toml"), line).unwrap();
    let output = tokio::process::Command::from(facespan())
        .args([
            "serve",
            "--listen",
            "127.0.0.1:0",
            "--config",
            "settings.toml",
        ])
        .env("FACESPAN_LOG_LEVEL", "debug")
        .env("FACESPAN_MODELS_DIR", "none")
        .current_dir(&folder)
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .output();
    let output = timeout(30 * PROMISE, output)
        .await
        .expect("it started")
        .unwrap();
    assert!(!output.status.success());
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

async fn refusal_of(url: &str) -> String {
    refusal(&format!("database_url = '{url}'")).await
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn tls_verifies_the_database() {
    let cluster = Cluster::create();
    let verifying = format!(
        "{}?sslmode=verify-full&application_name=replica",
        cluster.url
    );
    let trusting = format!("{verifying}&sslrootcert={}", cluster.authority().display());
    let server = replica(&trusting).await;
    enrol(&server.api, 1).await;
    let all_encrypted =
        "SELECT bool_and(ssl)::INT::BIGINT FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)
                         WHERE application_name = 'replica'";
    assert_eq!(number(&cluster.url, all_encrypted).await, 1);

    let unknown_signer = refusal_of(&verifying).await;
    assert!(unknown_signer.contains("UnknownIssuer"), "{unknown_signer}");
    let other_name = refusal_of(&trusting.replace("127.0.0.1", "localhost")).await;
    assert!(other_name.contains("not valid for name"), "{other_name}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn the_password_is_never_shown() {
    const SECRET: &str = "s3cr3t";
    let cluster = Cluster::create();
    // An ordinary user, whose password needs encoding.
    let role = format!("CREATE ROLE app LOGIN PASSWORD '{SECRET}/@#'");
    execute(&cluster.url, &role).await;
    execute(&cluster.url, "CREATE DATABASE app OWNER app").await;
    let port = Url::parse(&cluster.url).unwrap().port().unwrap();
    let url = format!("postgres://app:{SECRET}%2F%40%23@127.0.0.1:{port}/app");

    let mut shown = Vec::new();
    for (wrong, cause) in [
        (url.replace("%2F", ""), "password authentication failed"),
        (url.replace("%2F", "/"), "percent-encode"),
        (url.replace("postgres:", "mysql:"), "must start with"),
        (format!("{url}x"), "does not exist"),
        (format!("{url}?sslmode=yes"), "ssl_mode"),
        (format!("{url}?sslmod=verify-full"), "unknown parameter"),
        (format!("{url}?pasword={SECRET}"), "unknown parameter"),
    ] {
        let text = refusal_of(&wrong).await;
        assert!(text.contains(cause), "{text}");
        shown.push(text);
    }
    shown.push(refusal(&format!("database_url = {url}")).await);
    shown.push(refusal(&format!("database-url = '{url}'")).await);

    let server = Server::with(&[("database_url", &url), ("log_level", "debug")]).await;
    enrol(&server.api, 1).await;
    cluster.crash();
    let reply = server.api.post(&faces_of(2), face(2)).await;
    shown.push(reply.refused(503, "database_unavailable"));
    let noticed = async || server.log().contains("lost the database").then_some(());
    eventually("the loss is logged", noticed).await;
    shown.extend([server.log(), server.api.get("/metrics").await.text()]);
    shown.push(refusal_of(&url).await);
    assert!(shown.last().unwrap().contains("refused"));

    for text in shown {
        assert!(!text.contains(SECRET), "{text}");
    }
}
