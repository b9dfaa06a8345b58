use serde_json::json;

use crate::IDENTIFY;
use crate::server::Server;
use crate::vectors::{bulk_load, vector};

/// A limit on the size of its files fails the server's writes as a full disk does, and needs no root.
fn limit_files(server: &Server, bytes: libc::rlim_t) {
    let limit = libc::rlimit {
        rlim_cur: bytes,
        rlim_max: libc::RLIM_INFINITY,
    };
    // SAFETY: `limit` outlives the call, and the old limit is not asked for.
    let result = unsafe {
        libc::prlimit(
            server.pid() as i32,
            libc::RLIMIT_FSIZE,
            &limit,
            std::ptr::null_mut(),
        )
    };
    assert_eq!(result, 0);
}

#[tokio::test]
async fn a_full_disk_refuses_writes_until_there_is_room() {
    let mut server = Server::start().await;
    let api = server.api.clone();
    let enrol = async |person: u64| {
        let path = format!("/v1/galleries/staff/subjects/{person}/faces?pipeline=vector");
        api.post(
            &path,
            json!({"vectors": [vector(person, 0), vector(person, 1)]}),
        )
        .await
    };
    let identify = async |person| {
        api.post(IDENTIFY, json!({"vector": vector(person, 9)}))
            .await
            .expect(200)["faces"][0]["subject"]
            .take()
    };

    limit_files(&server, 1 << 20);
    let mut refused = 0;
    while enrol(refused).await.status == 201 {
        refused += 1;
    }
    assert!(
        enrol(refused)
            .await
            .refused(507, "disk_full")
            .contains("free some space")
    );
    api.post("/v1/galleries/other/import", &*bulk_load(0..500, 2))
        .await
        .refused(507, "disk_full");
    assert_eq!(identify(1).await, "1");
    assert!(identify(refused).await.is_null());
    api.get("/v1/galleries/staff/export").await.expect(200);

    limit_files(&server, libc::RLIM_INFINITY);
    enrol(refused).await.expect(201);
    assert_eq!(identify(refused).await, refused.to_string());
    server.restart().await;
    assert_eq!(
        server.api.get("/v1/galleries/staff").await.expect(200)["faces"],
        2 * (refused + 1)
    );
}
