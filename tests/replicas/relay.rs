//! A network between one replica and its database, which a test can cut.

use reqwest::Url;
use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

pub struct Relay {
    /// The database's URL, by way of the relay.
    pub url: String,
    is_cut: watch::Sender<bool>,
}

impl Relay {
    pub async fn to(database_url: &str) -> Self {
        let mut url = Url::parse(database_url).unwrap();
        let database = url.socket_addrs(|| Some(5432)).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port()))
            .unwrap();

        let (is_cut, state) = watch::channel(false);
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let server = TcpStream::connect(&database[..]).await.unwrap();
                tokio::spawn(carry(client, server, state.clone()));
            }
        });
        Self {
            url: url.into(),
            is_cut,
        }
    }

    /// Every connection falls silent for good, and neither end is told, as when a host vanishes.
    pub fn cut(&self) {
        self.is_cut.send_replace(true);
    }

    /// New connections work again.
    pub fn mend(&self) {
        self.is_cut.send_replace(false);
    }
}

async fn carry(mut client: TcpStream, mut server: TcpStream, mut is_cut: watch::Receiver<bool>) {
    let _ = (client.set_nodelay(true), server.set_nodelay(true));
    tokio::select! {
        biased;
        _ = is_cut.wait_for(|&is_cut| is_cut) => {}
        _ = copy_bidirectional(&mut client, &mut server) => return,
    }
    std::future::pending().await
}
