//! A coordinator's certificate, token and port. They last as long as the study, so that tickets
//! which are already out stay good across restarts.

use std::fs;
use std::path::Path;

use rcgen::{CertificateParams, KeyPair, PKCS_ECDSA_P256_SHA256};
use serde::{Deserialize, Serialize};
use uphill_proto::{SERVER_NAME, write_private};

use crate::staging::Staging;
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
pub struct Identity {
    /// 0 until it has listened.
    pub port: u16,
    pub token: String,
    pub certificate: String,
    pub key: String,
}

impl Identity {
    pub const FILE_NAME: &str = "identity";

    pub fn load_or_create(state_dir: &Path) -> Result<Self> {
        let saved = fs::read(state_dir.join(Self::FILE_NAME)).ok();
        saved.and_then(|bytes| toml::from_slice(&bytes).ok()).map_or_else(Self::create, Ok)
    }

    fn create() -> Result<Self> {
        // The default curve, P-384, makes a handshake many times dearer.
        let key = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).map_err(Error::serve)?;
        let certificate = CertificateParams::new([SERVER_NAME.to_owned()])
            .and_then(|params| params.self_signed(&key))
            .map_err(Error::serve)?;
        let mut secret = [0_u8; 32];
        getrandom::fill(&mut secret).map_err(|cause| Error::serve(cause.to_string()))?;
        Ok(Self {
            port: 0,
            token: secret.iter().map(|byte| format!("{byte:02x}")).collect(),
            certificate: certificate.pem(),
            key: key.serialize_pem(),
        })
    }

    pub fn save(&self, staging: &Staging) -> Result<()> {
        let text = toml::to_string(self).map_err(Error::serve)?;
        staging.put(Self::FILE_NAME, |path| write_private(path, &text))
    }
}
