//! The integration tests, as one binary so that they link once.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod agent;
mod builds;
mod bundle;
mod commands;
mod disk;
mod examples;
mod manual;
mod mcp;
mod providers;
mod reader;
mod support;
