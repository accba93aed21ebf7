//! Ranking skills by BM25F: BM25 over several fields, each with its own weight and average length.

use std::collections::HashMap;

use super::words::{for_each_word, term_of};
use crate::Skill;

/// The weights of the name, the description and the instructions.
const WEIGHTS: [f32; 3] = [3.0, 1.5, 0.25];
/// BM25's `k1`: how soon the repeats of a term stop counting.
const SATURATION: f32 = 1.5;
/// BM25's `b`: how much a long field counts against its terms.
const LENGTH_PENALTY: f32 = 0.75;

#[derive(Default)]
pub(super) struct Index {
    skills: usize,
    /// Each term's position in `postings`.
    terms: HashMap<String, usize>,
    /// For each term, the skills that have it, in order, each with the term's weighted count.
    postings: Vec<Vec<(u32, f32)>>,
}

impl Index {
    pub(super) fn new(skills: &[Skill]) -> Self {
        let mut index = Self { skills: skills.len(), ..Self::default() };
        let typical = [0, 1, 2].map(|field| {
            let total: usize = skills.iter().map(|skill| fields(skill)[field].len()).sum();
            (total as f32 / skills.len() as f32).max(1.0)
        });
        // A cache from word to term, so that each distinct word is stemmed once.
        let mut known: HashMap<&str, usize> = HashMap::new();
        for (position, skill) in (0..).zip(skills) {
            for ((text, weight), typical) in fields(skill).into_iter().zip(WEIGHTS).zip(typical) {
                let weight =
                    weight / (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * text.len() as f32 / typical);
                for_each_word(text, |word| {
                    let term = *known.entry(word).or_insert_with(|| index.add_term(term_of(word)));
                    match index.postings[term].last_mut() {
                        Some((last, count)) if *last == position => *count += weight,
                        _ => index.postings[term].push((position, weight)),
                    }
                });
            }
        }
        index
    }

    fn add_term(&mut self, term: String) -> usize {
        *self.terms.entry(term).or_insert_with(|| {
            self.postings.push(Vec::new());
            self.postings.len() - 1
        })
    }

    /// The positions of the `count` best skills that have a term of `query`.
    pub(super) fn best(&self, query: &str, count: usize) -> Vec<usize> {
        let mut terms: Vec<usize> = Vec::new();
        for_each_word(query, |word| terms.extend(self.terms.get(&term_of(word))));
        embed_skill_format::sort_by(&mut terms, &Ord::cmp);
        terms.dedup();

        let mut scores = vec![0.0; self.skills];
        for postings in terms.into_iter().map(|term| &self.postings[term]) {
            let (all, having) = (self.skills as f32, postings.len() as f32);
            let rarity = (1.0 + (all - having + 0.5) / (having + 0.5)).ln();
            for (position, count) in postings {
                scores[*position as usize] += rarity * count / (SATURATION + count);
            }
        }
        let mut best: Vec<usize> = Vec::new();
        for (position, score) in scores.iter().enumerate().filter(|(_, score)| **score > 0.0) {
            best.insert(best.partition_point(|other| scores[*other] >= *score), position);
            best.truncate(count);
        }
        best
    }
}

fn fields(skill: &Skill) -> [&str; 3] {
    [skill.name(), skill.description(), skill.instructions()]
}
