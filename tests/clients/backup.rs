use std::convert::Infallible;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use axum::Router;
use axum::body::Body;
use axum::routing::get;
use futures_util::{StreamExt, stream};

use crate::faces;
use crate::server::{Server, eventually};
use crate::shell::{Outcome, Shell, mock, parse};

const HEADER: &str = "{\"facespan_export\":1}\n";

fn files(shell: &Shell) -> usize {
    shell.dir().read_dir().unwrap().count()
}

#[tokio::test]
async fn an_export_is_private_and_restores_the_gallery() {
    let server = Server::start().await;
    let shell = Shell::new(&server.api.url);
    shell.write_people(&["Ada", "Bob & Co"]);
    shell.write("probe.png", faces::png(0, 0));
    shell.run("enroll people --pipeline crop").await.ok();

    let backup = shell.dir().join("backup");
    shell.write(&backup, "an older one");
    fs::set_permissions(&backup, PermissionsExt::from_mode(0o644)).unwrap();
    let said = shell.run("export backup").await.ok();
    assert_eq!(said, "Exported from default. Subjects: 2. Faces: 6.\n");
    assert_eq!(
        backup.metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );

    let said = shell.run("import backup --gallery copy").await.ok();
    assert_eq!(said, "Imported into copy. Subjects: 2. Faces: 6.\n");
    let answer = parse(
        shell
            .run("identify probe.png --gallery copy --json")
            .await
            .ok(),
    );
    assert_eq!(answer["faces"][0]["subject"], "Ada");
    shell
        .run("import backup --gallery copy")
        .await
        .fails("--mode");

    let one = Outcome::of(shell.command("export - --subject").arg("Bob & Co"))
        .await
        .ok();
    shell.write("one", one);
    let mut import = shell.command("import - --gallery copy --mode replace --json");
    import.stdin(fs::File::open(shell.dir().join("one")).unwrap());
    assert_eq!(parse(Outcome::of(&mut import).await.ok())["subjects"], 1);

    // What a failed `export - |` leaves.
    shell
        .run("import - --gallery copy --mode replace")
        .await
        .fails("cannot import");
    assert_eq!(
        server.api.get("/v1/galleries/copy").await.expect(200)["faces"],
        3
    );

    std::os::unix::fs::symlink("backup", shell.dir().join("link")).unwrap();
    shell.run("export link").await.fails("a link");
    shell.run("import people").await.fails("is a directory");
}

#[tokio::test]
async fn a_failed_export_leaves_the_last_backup_and_nothing_else() {
    let stalled = async || {
        let start = stream::iter([Ok::<_, Infallible>(HEADER)]);
        Body::from_stream(start.chain(stream::pending()))
    };
    let routes = Router::new()
        .route("/v1/galleries/cut/export", get(async || HEADER))
        .route("/v1/galleries/stalled/export", get(stalled));
    let shell = Shell::new(&mock(routes).await);
    shell.write("backup", "the last one");

    shell
        .run("export backup --gallery cut")
        .await
        .fails("broke off");
    shell.run("export - --gallery cut").await.fails("broke off");
    shell
        .run("export backup --gallery missing")
        .await
        .fails("404");

    let child = shell
        .command("export backup --gallery stalled")
        .spawn()
        .unwrap();
    let draft = eventually("the start is on disk before the end is sent", async || {
        let mut files = shell.dir().read_dir().unwrap().flatten();
        files.find(|file| fs::read(file.path()).unwrap() == HEADER.as_bytes())
    });
    assert_eq!(
        draft.await.metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
    Outcome::of_interrupting(child).await.fails("interrupted");

    assert_eq!(
        fs::read_to_string(shell.dir().join("backup")).unwrap(),
        "the last one"
    );
    assert_eq!(files(&shell), 1);
}
