//! The stages that a caller can follow.

/// A stage of proving. They run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Phase {
    /// Running the sponge, which is serial. Other threads fill the tables meanwhile.
    Hash,
    /// Filling what is left of the tables.
    Trace,
    /// Encoding the tables and hashing them into a Merkle tree.
    Commit,
    /// Showing that the buses balance.
    Lookups,
    /// Showing that the constraints hold.
    Zerocheck,
    /// Opening the commitment.
    Open,
}
