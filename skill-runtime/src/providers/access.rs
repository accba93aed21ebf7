//! Where a request goes, and with which key.

use std::net::IpAddr;

use reqwest::Url;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};

use super::wire::Format;
use super::{Provider, config_error};
use crate::ModelError;

/// Some local servers insist on a key, and then ignore it.
const NO_KEY: &str = "none";

pub(super) struct Access {
    base_url: Url,
    pub(super) headers: HeaderMap,
    /// What must not be in an error.
    secrets: Vec<String>,
    variable: Option<&'static str>,
}

impl Access {
    pub(super) fn new(provider: &Provider) -> Result<Self, ModelError> {
        let service = provider.service;
        let base_url = parse(provider.base_url.as_deref().unwrap_or(service.url))?;
        let variable = service.key_variables.first().copied();
        let from_environment = service
            .key_variables
            .iter()
            .filter(|_| is_private(&base_url))
            .filter_map(|name| std::env::var(name).ok());
        let keys = provider.api_key.clone().into_iter().chain(from_environment);
        let key = keys.map(|key| key.trim().to_owned()).find(|key| !key.is_empty());

        let is_hosted = provider.base_url.is_none() && !is_loopback(&base_url);
        if let (Some(variable), None, true) = (variable, &key, is_hosted) {
            return Err(config_error(format!(
                "{} needs a key: set {variable}, or call `api_key`",
                provider.model
            )));
        }
        let headers = headers(provider, key.as_deref(), &base_url)?;
        let in_url =
            [base_url.password(), base_url.query()].into_iter().flatten().map(str::to_owned);
        // The last word of a header is the credential in `Bearer …`.
        let in_headers = provider
            .headers
            .iter()
            .filter_map(|(_, value)| value.split_whitespace().last())
            .map(str::to_owned);
        let secrets = key
            .into_iter()
            .chain(in_url)
            .chain(in_headers)
            .filter(|secret| secret.len() > NO_KEY.len())
            .collect();
        Ok(Self { base_url, headers, secrets, variable })
    }

    /// The address of `path`, which may have a query of its own.
    pub(super) fn url(&self, path: &str) -> Url {
        let (path, query) =
            path.rsplit_once('?').map_or((path, None), |(path, query)| (path, Some(query)));
        let mut url = self.base_url.clone();
        url.set_path(&format!("{}/{path}", self.base_url.path().trim_end_matches('/')));
        let queries: Vec<&str> = self.base_url.query().into_iter().chain(query).collect();
        url.set_query(Some(queries.join("&")).filter(|query| !query.is_empty()).as_deref());
        url
    }

    /// What to do when the provider does not accept the key.
    pub(super) fn key_advice(&self) -> String {
        match self.variable {
            Some(variable) if !is_private(&self.base_url) => {
                format!("call `api_key`: {variable} is not sent over plain HTTP")
            }
            Some(variable) => format!("check {variable}, or call `api_key`"),
            None => "call `api_key`".to_owned(),
        }
    }

    /// `text` without the key, or the secrets in the address. Servers echo them in their errors.
    pub(super) fn redact(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[redacted]"))
    }
}

fn headers(provider: &Provider, key: Option<&str>, url: &Url) -> Result<HeaderMap, ModelError> {
    let mut headers =
        HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
    let mut set = |name: &str, value: &str| {
        let invalid = |what: &str| {
            config_error(format!(
                "the header {name:?} cannot be sent: its {what} holds a control character or the like"
            ))
        };
        let mut value = HeaderValue::from_str(value.trim()).map_err(|_| invalid("value"))?;
        value.set_sensitive(true);
        headers.insert(HeaderName::try_from(name).map_err(|_| invalid("name"))?, value);
        Ok(())
    };
    match provider.service.format {
        Format::Anthropic => {
            set("anthropic-version", "2023-06-01")?;
            set("x-api-key", key.unwrap_or(NO_KEY))?;
        }
        Format::Gemini => set("x-goog-api-key", key.unwrap_or(NO_KEY))?,
        // A login in the address is sent in the same header.
        format if key.is_none() && (format == Format::Ollama || !url.username().is_empty()) => {}
        _ => set(AUTHORIZATION.as_str(), &format!("Bearer {}", key.unwrap_or(NO_KEY)))?,
    }
    provider.headers.iter().try_for_each(|(name, value)| set(name, value))?;
    Ok(headers)
}

fn parse(base_url: &str) -> Result<Url, ModelError> {
    let url = Url::parse(base_url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| {
        config_error("the base URL must look like `http://127.0.0.1:8080/v1/`".into())
    })
}

/// Whether what is sent to `url` is hidden from the network.
fn is_private(url: &Url) -> bool {
    url.scheme() == "https" || is_loopback(url)
}

/// Whether `url` is on this machine.
pub(super) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_local =
        |address: IpAddr| address.to_canonical().is_loopback() || address.is_unspecified();
    host == "localhost" || host.parse().is_ok_and(is_local)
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
