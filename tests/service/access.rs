use reqwest::Method;
use serde_json::{Value, json};

use crate::server::{Client, Reply, Server, facespan};
use crate::vectors::vector;
use crate::{Gallery, column};

const ROOT_KEY: &str = "the-administrator-s-key";
const ROLES: [&str; 3] = ["identify", "enroll", "admin"];

/// The least role that each call needs, stated apart from the handlers that declare it.
fn least_role(operation: &str) -> Option<&'static str> {
    match operation {
        "healthz" | "readyz" | "metrics" => None,
        "identify" | "verify" | "detect" | "compare" | "whoami" => Some("identify"),
        "enrol" | "replace_faces" | "face_image" | "erase_face" | "list_subjects"
        | "get_subject" | "edit_subject" | "erase_subject" => Some("enroll"),
        "list_galleries" | "put_gallery" | "get_gallery" | "erase_gallery" | "train"
        | "evaluate" | "export_gallery" | "import_gallery" | "create_key" | "list_keys"
        | "revoke_key" => Some("admin"),
        _ => panic!("{operation} has no access rule in this test"),
    }
}

async fn issue(api: &Client, access: Value) -> Client {
    api.with_key(api.post("/v1/keys", access).await.expect(201)["key"].as_str())
}

#[tokio::test]
async fn every_described_call_is_held_to_its_role_and_gallery() {
    let server = Server::with(&[("api_key", ROOT_KEY)]).await;
    let outsider = issue(
        &server.api,
        json!({"role": "admin", "gallery": "elsewhere"}),
    )
    .await;
    let mut holders = Vec::new();
    for role in ROLES {
        holders.push(issue(&server.api, json!({"role": role})).await);
    }

    let description: Value = yaml_serde::from_str(include_str!("../../openapi.yaml")).unwrap();
    for (route, operations) in description["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let method: Method = method.to_uppercase().parse().unwrap();
            let path = route.replace(['{', '}'], "");
            let status =
                async |api: &Client| Reply::to(api.request(method.clone(), &path)).await.status;
            let Some(least) = least_role(operation["operationId"].as_str().unwrap()) else {
                assert_eq!(status(&server.api.with_key(None)).await, 200);
                continue;
            };
            for key in [None, Some("wrong"), Some(&ROOT_KEY[..10])] {
                assert_eq!(
                    status(&server.api.with_key(key)).await,
                    401,
                    "{method} {route}"
                );
            }
            let mut allowed = false;
            for (role, holder) in ROLES.into_iter().zip(&holders) {
                allowed |= role == least;
                assert_eq!(
                    [401, 403].contains(&status(holder).await),
                    !allowed,
                    "{method} {route} as {role}"
                );
            }
            assert_eq!(
                status(&outsider).await == 403,
                route.contains("{gallery}"),
                "{method} {route}"
            );
        }
    }
}

#[tokio::test]
async fn an_identify_key_learns_only_who_is_named() {
    let server = Server::with(&[("api_key", ROOT_KEY)]).await;
    let staff = server.gallery("staff");
    staff.enrol_vectors("Ada", 1).await;
    staff.enrol_vectors("Grace", 2).await;
    let api = issue(&server.api, json!({"role": "identify", "gallery": "staff"})).await;
    let door = Gallery {
        api,
        path: staff.path,
    };

    assert_eq!(
        column(&door.identify_vector(1).await["candidates"], "subject"),
        ["Ada"]
    );
    assert_eq!(door.identify_vector(9).await["candidates"], json!([]));
    for (rate, status) in [(0.0001, 200), (0.1, 403)] {
        let path = door.at(&format!("/identify?false_match_rate={rate}"));
        door.api
            .post(&path, json!({"vector": vector(1, 9)}))
            .await
            .expect(status);
    }
}

#[tokio::test]
async fn no_key_makes_sees_or_revokes_a_wider_one() {
    let server = Server::with(&[("api_key", ROOT_KEY)]).await;
    server.gallery("staff").enrol_vectors("Ada", 1).await;
    server.gallery("guests").enrol_vectors("Bob", 2).await;
    let wide = server
        .api
        .post("/v1/keys", json!({"role": "identify"}))
        .await
        .expect(201);
    let narrow = issue(&server.api, json!({"role": "admin", "gallery": "staff"})).await;

    for access in [
        json!({"role": "identify"}),
        json!({"role": "admin", "gallery": "guests"}),
    ] {
        narrow
            .post("/v1/keys", access)
            .await
            .refused(403, "forbidden");
    }
    narrow
        .delete(&format!("/v1/keys/{}", wide["id"].as_str().unwrap()))
        .await
        .refused(404, "key_not_found");
    assert_eq!(
        column(&narrow.get("/v1/keys").await.expect(200)["keys"], "gallery"),
        ["staff"]
    );
    assert_eq!(
        column(
            &narrow.get("/v1/galleries").await.expect(200)["galleries"],
            "name"
        ),
        ["staff"]
    );
}

#[tokio::test]
async fn a_key_is_stored_hashed_and_revoked_at_once() {
    let mut server = Server::with(&[("api_key", ROOT_KEY)]).await;
    let made = server
        .api
        .post("/v1/keys", json!({"role": "enroll"}))
        .await
        .expect(201);
    let (id, key) = (made["id"].as_str().unwrap(), made["key"].as_str().unwrap());
    let secret = key.rsplit('_').next().unwrap();
    assert!(server.has_on_disk(id.as_bytes()) && !server.has_on_disk(secret.as_bytes()));
    assert!(!server.api.get("/v1/keys").await.text().contains(secret));

    server.restart().await;
    let holder = server.api.with_key(Some(key));
    assert_eq!(holder.get("/v1/whoami").await.expect(200)["role"], "enroll");
    server
        .api
        .delete(&format!("/v1/keys/{id}"))
        .await
        .expect(204);
    holder.get("/v1/whoami").await.refused(401, "unauthorized");
}

#[tokio::test]
async fn without_a_key_only_this_machine_s_programs_are_served() {
    let server = Server::start().await;
    let list = async |name, value| {
        Reply::to(
            server
                .api
                .request(Method::GET, "/v1/galleries")
                .header(name, value),
        )
        .await
    };
    for (name, value) in [
        ("host", "faces.example.com"),
        ("host", "localhost.example.com"),
        ("origin", "https://example.com"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("x-forwarded-for", "192.0.2.1"),
        ("forwarded", "for=192.0.2.1"),
    ] {
        list(name, value).await.refused(403, "foreign_request");
    }
    for (name, value) in [
        ("host", "localhost:8080"),
        ("host", "[::1]:8080"),
        ("origin", &server.api.url),
    ] {
        list(name, value).await.expect(200);
    }
}

#[test]
fn another_address_needs_a_key_and_one_is_suggested() {
    let refusal = facespan().args(["--listen", "0.0.0.0:0"]).output().unwrap();
    assert!(!refusal.status.success());
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("FACESPAN_API_KEY="));
}

#[tokio::test]
async fn cors_is_off_unless_configured() {
    let door = "https://door.example.com";
    let mut server = Server::with(&[("api_key", ROOT_KEY)]).await;
    async fn allows(server: &Server, origin: &str) -> bool {
        let preflight = server
            .api
            .with_key(None)
            .request(Method::OPTIONS, "/v1/detect");
        let preflight = preflight
            .header("origin", origin)
            .header("access-control-request-method", "POST");
        Reply::to(preflight)
            .await
            .headers
            .contains_key("access-control-allow-origin")
    }
    assert!(!allows(&server, door).await);
    server.restart_with(&[("cors_origins", door)]).await;
    assert!(allows(&server, door).await);
    assert!(!allows(&server, "https://example.com").await);
}
