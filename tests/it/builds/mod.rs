mod binary;
mod dependency;
mod freshness;
