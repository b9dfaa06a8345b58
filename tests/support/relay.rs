//! A network between one replica and its database, which a test can cut.

#![allow(dead_code, reason = "each test binary uses a part")]

use reqwest::Url;
use tokio::io::{copy_bidirectional, join};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio_util::io::InspectReader;

pub struct Relay {
    /// The database's URL, by way of the relay.
    pub url: String,
    /// How many more messages to the database it takes to cut the network.
    allowance: watch::Sender<usize>,
}

impl Relay {
    pub async fn to(database_url: &str) -> Self {
        let mut url = Url::parse(database_url).unwrap();
        let database = url.socket_addrs(|| Some(5432)).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port()))
            .unwrap();

        let allowance = watch::Sender::new(usize::MAX);
        let shared = allowance.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let server = TcpStream::connect(&database[..]).await.unwrap();
                tokio::spawn(carry(client, server, shared.clone()));
            }
        });
        Self {
            url: url.into(),
            allowance,
        }
    }

    /// Every connection falls silent for good, and neither end is told, as when a host vanishes.
    pub fn cut(&self) {
        self.cut_after(0);
    }

    /// The last of those messages gets no answer.
    pub fn cut_after(&self, messages: usize) {
        self.allowance.send_replace(messages);
    }

    /// New connections work again.
    pub fn mend(&self) {
        self.allowance.send_replace(usize::MAX);
    }
}

async fn carry(client: TcpStream, mut server: TcpStream, allowance: watch::Sender<usize>) {
    let _ = (client.set_nodelay(true), server.set_nodelay(true));
    let mut left = allowance.subscribe();
    let count = |_: &[u8]| allowance.send_modify(|left| *left = left.saturating_sub(1));
    let (messages, answers) = client.into_split();
    let mut client = join(InspectReader::new(messages, count), answers);
    tokio::select! {
        biased;
        _ = left.wait_for(|&left| left == 0) => {}
        _ = copy_bidirectional(&mut client, &mut server) => return,
    }
    std::future::pending().await
}
