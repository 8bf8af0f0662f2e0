//! Checks that try every case in a small space, where a forgery tries the one that we thought of.

mod excerpts;
mod framing;
mod order;
mod row;
