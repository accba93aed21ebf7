//! A fast, non-cryptographic hash, for detecting changes.

use super::Resource;

/// Any large odd number will do. This one is the fractional part of the golden ratio.
const MULTIPLIER: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;

/// The fingerprint of a skill.
pub fn of_files(files: &[Resource]) -> u64 {
    let mut hash = 0;
    for file in files {
        hash = add(hash, file.path().as_bytes());
        hash = add(hash ^ u128::from(file.is_executable()), file.bytes());
    }
    (hash >> 64) as u64
}

/// Mixes `bytes` into `hash`. The standard hasher takes 20 ms per megabyte in an unoptimised macro.
pub fn add(mut hash: u128, bytes: &[u8]) -> u128 {
    let rest = &bytes[bytes.len() / 16 * 16..];
    let mut last = [0; 32];
    last[..rest.len()].copy_from_slice(rest);
    last[16..].copy_from_slice(&(bytes.len() as u128).to_le_bytes());
    for mut bytes in [bytes, &last] {
        while let Some((word, more)) = bytes.split_first_chunk() {
            hash = (hash ^ (hash >> 64) ^ u128::from_le_bytes(*word)).wrapping_mul(MULTIPLIER);
            bytes = more;
        }
    }
    hash
}
