//! Keys, and what each may do. Only digests are kept; a key is long and random, so a fast hash
//! is as safe as a slow one.

use std::collections::HashMap;
use std::sync::Arc;

use arc_swap::ArcSwap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use utoipa::ToSchema;

use super::faces::timestamp;
use super::{FalseMatchRate, Name, Service};
use crate::error::{Code, Error, Result};
use crate::store::{self, KeyRow, Store};

/// Each role may do all that the one before it may.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    clap::ValueEnum,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Identify,
    Enroll,
    Admin,
}

/// What a caller may do.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Access {
    pub role: Role,
    /// The only gallery that the key reaches. Null for all of them.
    #[schema(value_type = Option<String>, min_length = 1)]
    pub gallery: Option<Name>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Key)]
pub struct KeyInfo {
    pub id: String,
    pub role: Role,
    #[schema(required)]
    pub gallery: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    /// The key itself, shown only when it is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

impl Access {
    const EVERYTHING: Self = Self {
        role: Role::Admin,
        gallery: None,
    };

    /// The gallery of a caller who names none.
    pub fn usual_gallery(&self) -> Name {
        let default = || "default".parse().expect("it is a valid name");
        self.gallery.clone().unwrap_or_else(default)
    }

    /// None stands for every gallery.
    pub fn reaches(&self, gallery: Option<&str>) -> bool {
        self.gallery.is_none() || self.gallery.as_deref() == gallery
    }

    pub fn require(&self, role: Role, gallery: Option<&Name>) -> Result<()> {
        if self.role < role {
            let own = self.role;
            return Err(Code::Forbidden.because(format!(
                "this call needs the `{role}` role, and the key has `{own}`"
            )));
        }
        if gallery.is_some_and(|gallery| !self.reaches(Some(gallery))) {
            return Err(Code::Forbidden.because("the key is for another gallery"));
        }
        Ok(())
    }

    /// A looser rate would let an `identify` key learn who else is enrolled.
    pub fn false_match_rate(
        &self,
        asked: Option<FalseMatchRate>,
        usual: FalseMatchRate,
    ) -> Result<FalseMatchRate> {
        match asked {
            Some(rate) if rate > usual && self.role == Role::Identify => Err(Code::Forbidden
                .because(format!(
                    "an `identify` key may only tighten false_match_rate, to {} or less",
                    usual.get()
                ))),
            _ => Ok(asked.unwrap_or(usual)),
        }
    }
}

/// The keys in memory, so that checking one costs no query.
pub(super) struct Keyring {
    administrator: Option<Vec<u8>>,
    stored: ArcSwap<StoredKeys>,
}

#[derive(Default)]
struct StoredKeys {
    revision: i64,
    by_id: HashMap<String, (Vec<u8>, Access)>,
}

impl Keyring {
    pub fn new(administrator: Option<&str>) -> Self {
        Self {
            administrator: administrator.map(digest),
            stored: ArcSwap::default(),
        }
    }

    pub async fn refresh(&self, store: &Store) -> Result<()> {
        let revision = store.keys_revision().await?;
        if revision != self.stored.load().revision {
            let entry = |row: KeyRow| Ok((row.id.clone(), (row.sha256.clone(), access_of(&row)?)));
            let by_id = store
                .keys()
                .await?
                .into_iter()
                .map(entry)
                .collect::<Result<_>>()?;
            self.stored.store(Arc::new(StoredKeys { revision, by_id }));
        }
        Ok(())
    }
}

impl Service {
    /// Whether data calls need a key.
    pub fn is_closed(&self) -> bool {
        self.keyring.administrator.is_some()
    }

    /// A key that is presented is checked, and limits its caller, even where none is needed.
    pub fn authenticate(&self, key: Option<&str>) -> Result<Access> {
        let Some(key) = key else {
            return match self.is_closed() {
                true => Err(Code::Unauthorized
                    .because("this call needs a key; send `Authorization: Bearer KEY`")),
                false => Ok(Access::EVERYTHING),
            };
        };
        let presented = digest(key);
        let matches = |known: &Vec<u8>| bool::from(known.ct_eq(&presented));
        if self.keyring.administrator.as_ref().is_some_and(matches) {
            return Ok(Access::EVERYTHING);
        }
        self.check_fresh()?;
        let stored = self.keyring.stored.load();
        match key.split('_').nth(1).and_then(|id| stored.by_id.get(id)) {
            Some((known, access)) if matches(known) => Ok(access.clone()),
            _ => Err(Code::Unauthorized.because("the key is unknown or has been revoked")),
        }
    }

    /// Those that reach no further than `access` does.
    pub async fn keys(&self, access: &Access) -> Result<Vec<KeyInfo>> {
        let mut rows = self.store.keys().await?;
        rows.retain(|row| access.reaches(row.gallery.as_deref()));
        rows.iter().map(show).collect()
    }

    pub async fn issue_key(self: &Arc<Self>, issuer: &Access, access: Access) -> Result<KeyInfo> {
        if access.role > issuer.role || !issuer.reaches(access.gallery.as_deref()) {
            return Err(Code::Forbidden
                .because("no key creates a wider one; set `gallery` to this key's own"));
        }
        let id = hex::encode(rand::random::<[u8; 8]>());
        let key = format!("fs_{id}_{}", random_key());
        let row = KeyRow {
            id,
            sha256: digest(&key),
            role: access.role.to_string(),
            gallery: access.gallery.map(|name| name.to_string()),
            created_at: store::now(),
        };
        let info = KeyInfo {
            key: Some(key),
            ..show(&row)?
        };
        self.detach(async move |service| {
            service.store.add_key(row).await?;
            service.sync().await.map(|()| info)
        })
        .await
    }

    pub async fn revoke_key(self: &Arc<Self>, access: &Access, id: String) -> Result<()> {
        if self.keys(access).await?.iter().all(|key| key.id != id) {
            return Err(
                Code::KeyNotFound.because("there is no key with that id; GET /v1/keys lists them")
            );
        }
        self.detach(async move |service| {
            service.store.revoke_key(&id).await?;
            service.sync().await
        })
        .await
    }
}

/// 192 bits from a cryptographic generator.
pub fn random_key() -> String {
    hex::encode(rand::random::<[u8; 24]>())
}

fn digest(key: &str) -> Vec<u8> {
    Sha256::digest(key).to_vec()
}

fn access_of(row: &KeyRow) -> Result<Access> {
    Ok(Access {
        role: row.role.parse().map_err(Error::internal)?,
        gallery: row.gallery.as_deref().map(str::parse).transpose()?,
    })
}

fn show(row: &KeyRow) -> Result<KeyInfo> {
    Ok(KeyInfo {
        id: row.id.clone(),
        role: access_of(row)?.role,
        gallery: row.gallery.clone(),
        created_at: timestamp(row.created_at),
        key: None,
    })
}
