use crate::server::Server;

#[tokio::test]
async fn the_committed_description_is_the_one_that_is_served() {
    let served = Server::start().await.api.get("/openapi.yaml").await.text();
    assert!(
        served == include_str!("../../openapi.yaml"),
        "openapi.yaml is stale; start the server and run `curl -O localhost:8080/openapi.yaml`"
    );
}

#[tokio::test]
async fn the_docs_page_needs_no_other_host() {
    let server = Server::start().await;
    let page = server.api.get("/docs").await.text();
    let links = page.split(['"', '\'']).collect::<Vec<_>>();
    let links = links
        .windows(2)
        .filter(|pair| pair[0].ends_with("src=") || pair[0].ends_with("href="));
    let mut scripts = String::new();
    for link in links.map(|pair| pair[1]) {
        assert!(!link.contains("//"), "{link}");
        let asset = server.api.get(&format!("/docs/{link}")).await;
        assert_eq!(asset.status, 200, "{link}");
        scripts += &asset.text();
    }
    assert!(scripts.contains("../openapi.yaml") && scripts.contains(r#""validatorUrl": "none""#));
}
