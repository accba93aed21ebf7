//! A Rust type's JSON Schema, in the subset that providers enforce.
//!
//! Keywords that providers would reject, such as `minimum`, move into the description, where the
//! model still reads them. The answer is checked against the type anyway.

use serde_json::{Map, Value, json};

use super::{Format, fields};

/// The string formats that both OpenAI and Anthropic know.
const FORMATS: [&str; 9] =
    ["date", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "time", "uuid"];

/// Converts `schema` to the strict subset. Returns `None` if the subset cannot describe the type:
/// it contains a map, a tuple or an arbitrary value, or its root is not an object.
pub(super) fn strict(schema: &Value, format: Format) -> Option<Value> {
    let is_object = schema["type"] == "object" && schema.get("properties").is_some();
    is_object.then(|| convert(schema, format))?
}

fn convert(schema: &Value, format: Format) -> Option<Value> {
    let each = |schemas: &Value| -> Option<Value> {
        let entries = schemas.as_object()?.iter();
        let converted = entries.map(|(key, schema)| Some((key.as_str(), convert(schema, format)?)));
        Some(fields(converted.collect::<Option<_>>()?).into())
    };
    let (mut strict, mut notes) = (Map::new(), Vec::new());
    for (key, value) in schema.as_object()? {
        let (key, value) = match key.as_str() {
            // Only a recursive type has a reference, and Anthropic rejects recursive schemas.
            "$ref" if format == Format::Anthropic => return None,
            "$ref" => return Some(json!({ "$ref": value })),
            "allOf" | "patternProperties" | "prefixItems" => return None,
            "additionalProperties" | "unevaluatedProperties" if *value != false => return None,
            "additionalProperties" | "unevaluatedProperties" => continue,
            "anyOf" | "oneOf" => (
                "anyOf",
                value
                    .as_array()?
                    .iter()
                    .map(|choice| convert(choice, format))
                    .collect::<Option<_>>()?,
            ),
            key @ ("properties" | "$defs") => (key, each(value)?),
            "items" => ("items", convert(value, format)?),
            "const" => ("enum", json!([value])),
            key @ ("type" | "enum" | "required" | "description" | "title") => (key, value.clone()),
            "format" if FORMATS.iter().any(|known| value == known) => ("format", value.clone()),
            "format" => continue,
            _ => {
                notes.push(format!("{key}: {value}"));
                continue;
            }
        };
        strict.insert(key.to_owned(), value);
    }
    if !notes.is_empty() {
        let description = strict.get("description").and_then(Value::as_str).unwrap_or_default();
        let description = format!("{description} ({})", notes.join(", "));
        strict.insert("description".into(), description.trim_start().into());
    }
    close(strict, format)
}

fn close(mut schema: Map<String, Value>, format: Format) -> Option<Value> {
    let types = schema.get("type").cloned().unwrap_or_default();
    let is_object =
        types == "object" || types.as_array().is_some_and(|types| types.contains(&json!("object")));
    if schema.contains_key("anyOf") {
        // A flattened enum has `properties` beside its `anyOf`, which the subset cannot express.
        return (!schema.contains_key("properties")).then(|| {
            schema.remove("type");
            schema.into()
        });
    }
    if is_object {
        let names: Value =
            schema.entry("properties").or_insert(json!({})).as_object()?.keys().cloned().collect();
        schema.insert("additionalProperties".into(), false.into());
        // OpenAI has no optional fields. An `Option` may still be null.
        if matches!(format, Format::Chat | Format::Responses) {
            schema.insert("required".into(), names);
        }
    }
    // Anthropic refuses an `enum` beside a list of types.
    if format == Format::Anthropic && types.is_array() && schema.contains_key("enum") {
        schema.remove("type");
    }
    (!types.is_null() || schema.contains_key("enum")).then(|| schema.into())
}
