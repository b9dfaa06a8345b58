//! `facespan keys`

use reqwest::Method;
use serde_json::Value;

use super::client::Connection;
use super::terminal::{cell, print, print_table};
use crate::gallery::{Access, Name, Role};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Prints JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make a key and print it; it is never shown again
    Create {
        /// What it may do; each role includes the one before
        #[arg(long)]
        role: Role,
        /// The only gallery that it reaches [default: all]
        #[arg(long, value_name = "NAME")]
        gallery: Option<Name>,
    },
    /// List the keys, without their secrets
    List,
    /// Revoke a key
    Revoke {
        /// Its id, as `keys list` shows it
        id: Name,
    },
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let client = args.connection.open()?;
    match args.command {
        Command::Create { role, gallery } => {
            let request = client.request(Method::POST, &["v1", "keys"]);
            let request = request.json(&Access { role, gallery });
            let created: Value = client.json(request).await?;
            match args.json {
                true => print(created)?,
                false => print(cell(&created["key"], ""))?,
            }
        }
        Command::List => {
            let request = client.request(Method::GET, &["v1", "keys"]);
            let list: Value = client.json(request).await?;
            let fields = ["id", "role", "gallery", "created_at"];
            let keys = list["keys"].as_array().into_iter().flatten();
            let rows = keys.map(|key| fields.map(|field| cell(&key[field], "(all)")));
            match args.json {
                true => print(&list)?,
                false => print_table(fields, rows)?,
            }
        }
        Command::Revoke { id } => {
            let request = client.request(Method::DELETE, &["v1", "keys", &id]);
            client.send(request).await?;
        }
    }
    Ok(())
}
