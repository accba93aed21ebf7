//! Where a request goes, and with which key.

use std::net::IpAddr;

use genai::adapter::AdapterKind;
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelSpec, ServiceTarget};
use reqwest::Url;

use super::{Provider, config_error};
use crate::ModelError;

/// genai insists on a key, which local servers ignore.
const NO_KEY: &str = "none";

pub(super) struct Access {
    base_url: Option<Url>,
    key: Option<String>,
    variable: Option<&'static str>,
}

impl Access {
    pub(super) fn new(provider: &Provider) -> Result<Self, ModelError> {
        let base_url = provider.base_url.as_deref().map(parse).transpose()?;
        let variable = provider.kind().default_key_env_name();
        let alias = (provider.kind() == AdapterKind::Gemini).then_some("GOOGLE_API_KEY");
        let from_environment =
            variable.into_iter().chain(alias).filter_map(|name| std::env::var(name).ok());
        let keys = provider
            .api_key
            .clone()
            .into_iter()
            .chain(from_environment.filter(|_| base_url.as_ref().is_none_or(is_private)));
        let key = keys.map(|key| key.trim().to_owned()).find(|key| !key.is_empty());

        match (variable, &key) {
            (Some(variable), None) if base_url.is_none() => Err(config_error(format!(
                "{} needs a key: set {variable}, or call `api_key`",
                provider.name()
            ))),
            (_, Some(key)) if key.contains(char::is_control) => {
                Err(config_error("the key holds a control character".into()))
            }
            _ => Ok(Self { base_url, key, variable }),
        }
    }

    pub(super) async fn target(&self, provider: &Provider) -> genai::Result<ServiceTarget> {
        let mut target =
            provider.client.resolve_service_target(ModelSpec::Iden(provider.model.clone())).await?;
        if let Some(url) = &self.base_url {
            target.endpoint = Endpoint::from_owned(url.as_str());
        }
        target.auth = AuthData::from_single(self.key.as_deref().unwrap_or(NO_KEY));
        Ok(target)
    }

    /// What to do when the provider does not accept the key.
    pub(super) fn key_advice(&self) -> String {
        match (self.variable, &self.base_url) {
            (Some(variable), Some(url)) if !is_private(url) => {
                format!("call `api_key`: {variable} is not sent over plain HTTP")
            }
            (Some(variable), _) => format!("check {variable}, or call `api_key`"),
            (None, _) => "call `api_key`".to_owned(),
        }
    }

    /// `text` without the key, or the secrets in the address. Servers echo them in their errors.
    pub(super) fn redact(&self, text: &str) -> String {
        let in_url = self.base_url.iter().flat_map(|url| [url.password(), url.query()]).flatten();
        let secrets = self
            .key
            .as_deref()
            .into_iter()
            .chain(in_url)
            .filter(|secret| secret.len() > NO_KEY.len());
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[redacted]"))
    }
}

fn parse(base_url: &str) -> Result<Url, ModelError> {
    let url = Url::parse(base_url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| {
        config_error("the base URL must look like `http://127.0.0.1:8080/v1/`".into())
    })?;
    // Without the final slash, the last segment would be replaced rather than extended.
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}

/// Whether what is sent to `url` is hidden from the network.
fn is_private(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    url.scheme() == "https"
        || host == "localhost"
        || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::{is_private, parse};

    #[test]
    fn a_key_from_the_environment_never_crosses_a_network_in_the_clear() {
        let private = |url| parse(url).is_ok_and(|url| is_private(&url));
        assert!(
            ["https://example.com", "http://localhost:1", "http://127.0.0.2", "http://[::1]:1"]
                .into_iter()
                .all(private)
        );
        assert!(
            !["http://example.com", "http://192.0.2.1", "http://localhost.example.com"]
                .into_iter()
                .any(private)
        );
    }
}
