//! Whose signature on a tag counts.
//!
//! Git picks the verifying program from the signature itself, so whoever signs picks the list of
//! keys that is consulted. It accepts any OpenPGP key in the keyring, and with gitsign any
//! identity. Only a key that the client chose counts.

/// The kinds of signature that git verifies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SignatureKind {
    /// Checked against `gpg.ssh.allowedSignersFile`.
    Ssh,
    /// Checked against the keyring.
    OpenPgp,
    /// Checked by gpgsm or gitsign, against certificate authorities.
    X509,
}

impl SignatureKind {
    const OPENINGS: [(&str, Self); 4] = [
        ("-----BEGIN SSH SIGNATURE-----", Self::Ssh),
        ("-----BEGIN PGP SIGNATURE-----", Self::OpenPgp),
        ("-----BEGIN PGP MESSAGE-----", Self::OpenPgp),
        ("-----BEGIN SIGNED MESSAGE-----", Self::X509),
    ];

    /// The kind of a tag object's signature. As in git, the last line that opens one is where it
    /// starts.
    pub fn of(object: &str) -> Option<Self> {
        let opened_by =
            |line: &str| Self::OPENINGS.into_iter().find(|(opening, _)| line.starts_with(opening));
        object.rsplit('\n').find_map(opened_by).map(|(_, kind)| kind)
    }
}

/// A signature that git has verified.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TagSignature {
    kind: SignatureKind,
    /// What identifies the key, and nothing that its maker was free to choose.
    names: Vec<String>,
    /// Whether gpg holds the key to be fully valid.
    is_certified: bool,
}

impl TagSignature {
    /// Reads what a successful `git verify-tag --raw` printed on stderr.
    pub fn read(kind: SignatureKind, status: &str) -> Self {
        let mut signature = Self { kind, names: Vec::new(), is_certified: false };
        for line in status.lines() {
            match kind {
                SignatureKind::Ssh => signature.names.extend(ssh_names(line).into_iter().flatten()),
                SignatureKind::OpenPgp | SignatureKind::X509 => signature.read_gpg_status(line),
            }
        }
        signature
    }

    fn read_gpg_status(&mut self, line: &str) {
        let words: Vec<_> = line.strip_prefix("[GNUPG:] ").unwrap_or_default().split(' ').collect();
        match words[..] {
            ["VALIDSIG", key, ref rest @ ..] => {
                // If a subkey signed, the tenth field is the fingerprint of its primary key.
                let primary = rest.get(8).filter(|_| self.kind == SignatureKind::OpenPgp);
                self.names.extend(primary.into_iter().chain([&key]).map(|name| name.to_string()));
            }
            ["TRUST_FULLY" | "TRUST_ULTIMATE", ..] => self.is_certified = true,
            _ => {}
        }
    }

    fn is_by(&self, signer: &str) -> bool {
        if self.kind == SignatureKind::Ssh {
            return self.names.iter().any(|name| name == signer.trim());
        }
        // gpg and gpgsm show a fingerprint in groups.
        let fingerprint = signer.trim().trim_start_matches("0x").replace([' ', ':'], "");
        self.names.iter().any(|name| name.eq_ignore_ascii_case(&fingerprint))
    }
}

/// The principal and the fingerprint in
/// `Good "git" signature for PRINCIPAL with TYPE key FINGERPRINT`.
fn ssh_names(line: &str) -> Option<[String; 2]> {
    let (principal, key) =
        line.strip_prefix("Good \"git\" signature for ")?.rsplit_once(" with ")?;
    let (_, fingerprint) = key.split_once(" key ")?;
    Some([principal.into(), fingerprint.trim().into()])
}

/// The keys that a client chose.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChosenKeys<'a> {
    /// If there are any, one of these must have signed: an SSH principal, or a key's whole
    /// fingerprint.
    pub signers: &'a [String],
    /// Whether the client gave git a file of allowed SSH signers, which is then the whole of its
    /// choice.
    pub lists_ssh_signers: bool,
}

/// Why a good signature does not count. Each variant has the names of the key that made it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Untrusted {
    /// Other signers were required.
    #[error("it is signed by {}, which no --signer names", shown(.0))]
    NotRequired(Vec<String>),
    /// The client lists its SSH signers, and this is an OpenPGP key.
    #[error("it is signed by the OpenPGP key {}, which is not among your allowed SSH signers; {ADVICE}", shown(.0))]
    NotListed(Vec<String>),
    /// The OpenPGP key is merely in the keyring.
    #[error("it is signed by the OpenPGP key {}, which you have not certified; {ADVICE}", shown(.0))]
    NotCertified(Vec<String>),
    /// An authority vouches for a certificate whoever holds it.
    #[error(
        "it is signed with the X.509 certificate {}, which anyone could have been issued; {ADVICE}, or check the \
         identity with `gitsign verify-tag` and pass the tag's root with --root",
        shown(.0)
    )]
    AnyIdentity(Vec<String>),
}

const ADVICE: &str = "if you know it to be the publisher's, pass its fingerprint with --signer";

fn shown(names: &[String]) -> &str {
    names.first().map_or("(unnamed)", String::as_str)
}

impl ChosenKeys<'_> {
    /// Requires that the client chose the key of a signature.
    pub fn require(&self, signature: &TagSignature) -> Result<(), Untrusted> {
        let names = signature.names.clone();
        if !self.signers.is_empty() {
            let is_named = self.signers.iter().any(|signer| signature.is_by(signer));
            return if is_named { Ok(()) } else { Err(Untrusted::NotRequired(names)) };
        }
        match signature.kind {
            // Git verifies an SSH signature only if its key is in the client's file.
            SignatureKind::Ssh => Ok(()),
            SignatureKind::OpenPgp if self.lists_ssh_signers => Err(Untrusted::NotListed(names)),
            SignatureKind::OpenPgp if signature.is_certified => Ok(()),
            SignatureKind::OpenPgp => Err(Untrusted::NotCertified(names)),
            SignatureKind::X509 => Err(Untrusted::AnyIdentity(names)),
        }
    }
}
