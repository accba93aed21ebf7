mod binary;
mod dependency;
mod freshness;
mod refresh;
