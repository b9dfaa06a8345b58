//! Settings, starting and stopping.

use std::process::Command;

use serde_json::json;
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::server::{Server, eventually, facespan};
use crate::vectors::vector;

/// What a server that must not start says.
pub fn refusal(command: &mut Command) -> String {
    let output = command.args(["--listen", "127.0.0.1:0"]).output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[tokio::test]
async fn variables_win_over_a_file_saved_on_windows() {
    let folder = TempDir::new().unwrap();
    let (file, key) = (
        folder.path().join("facespan.toml"),
        folder.path().join("key"),
    );
    std::fs::write(&key, "\u{feff}00123456789012345678\r\n").unwrap();
    let text = format!(
        "\u{feff}max_vector_values = 2\r\nmax_images_per_enrolment = 1\r\napi_key_file = {key:?}\r\n"
    );
    std::fs::write(&file, text).unwrap();
    let mut server = Server::with(&[
        ("config", file.to_str().unwrap()),
        ("max_vector_values", "3"),
    ])
    .await;

    server.api.get("/v1/galleries").await.expect(401);
    server.api = server.api.with_key(Some("00123456789012345678"));
    let staff = server.gallery("staff");
    staff
        .send_vectors("Ada", &[vec![1.0; 3], vec![2.0; 3]])
        .await
        .refused(422, "limit_exceeded");
    staff.send_vectors("Ada", &[vec![1.0; 3]]).await.expect(201);
}

#[test]
fn a_bad_setting_stops_the_start_and_is_named() {
    let folder = TempDir::new().unwrap();
    for (text, culprit) in [
        ("api_kye = 'x'", "api_kye"),
        ("workers = -1", "workers"),
        ("stall_timeout = 'soon'", "stall_timeout"),
        ("cors_origins = ['*']", "cors_origins"),
        ("database_url = 'mysql://db'", "database_url"),
        ("listen = ", "line 2"),
    ] {
        std::fs::write(
            folder.path().join("facespan.toml"),
            format!("models_dir = 'none'\n{text}"),
        )
        .unwrap();
        let said = refusal(
            facespan()
                .current_dir(&folder)
                .args(["--config", "facespan.toml"]),
        );
        assert!(said.contains(culprit), "{said}");
    }
}

#[tokio::test]
async fn a_second_server_on_the_same_folder_is_refused() {
    let server = Server::start().await;
    let said = refusal(facespan().arg("--data-dir").arg(server.data_dir()));
    assert!(said.contains("another facespan server"), "{said}");
    server.gallery("staff").enrol_vectors("Ada", 1).await;
}

#[tokio::test]
async fn sigterm_lets_a_request_in_progress_finish() {
    let mut server = Server::start().await;
    let address = server.api.url.replace("http://", "");
    let body = json!({"vector": vector(1, 0)}).to_string();
    let head = format!(
        "POST /v1/galleries/staff/subjects/Ada/faces?pipeline=vector HTTP/1.1\r\n\
         Host: localhost\r\nExpect: 100-continue\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    let mut stream = TcpStream::connect(&address).await.unwrap();
    stream.write_all(head.as_bytes()).await.unwrap();
    stream.read_u8().await.unwrap();

    let finish = async {
        eventually("it stops listening", async || {
            TcpStream::connect(&address).await.err()
        })
        .await;
        stream.write_all(body.as_bytes()).await.unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).await.unwrap();
        answer
    };
    let (exit, answer) = tokio::join!(server.terminate(), finish);
    assert!(
        exit.success() && answer.contains("201 Created"),
        "{exit}: {answer}"
    );
    server.restart().await;
    assert_eq!(server.gallery("staff").names().await, ["Ada"]);
}
