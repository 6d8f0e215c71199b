//! Where results go: standard output, or a file that is replaced whole or not at all.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::{fs, path};

use super::Outcome;

pub fn print(text: &str) -> Outcome<()> {
    written(anstream::stdout().lock().write_all(text.as_bytes()))
}

/// A closed pipe means that the reader has seen enough.
pub fn written(result: io::Result<()>) -> Outcome<()> {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("cannot write the output: {error}")),
        _ => Ok(()),
    }
}

pub fn deliver(text: &str, file: Option<&Path>) -> Outcome<()> {
    match file.filter(|&file| file != Path::new("-")) {
        Some(file) => {
            let plain = anstream::adapter::strip_str(text).to_string();
            replace(file, plain.as_bytes()).map_err(|error| format!("cannot write {}: {error}", file.display()))
        }
        None => print(text),
    }
}

fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    let old = fs::metadata(file).ok();
    // A device or a pipe, such as /dev/null, must not be renamed over.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(file, content);
    }
    let target = fs::canonicalize(file).or_else(|_| path::absolute(file))?;
    let folder = target.parent().unwrap_or(&target);
    let create = |path: &Path| fs::File::create_new(path);
    let mut fresh =
        tempfile::Builder::new().prefix(".hcadiag").make_in(folder, create).map_err(|error| error.kind())?;
    fresh.write_all(content)?;
    old.map_or(Ok(()), |old| fresh.as_file().set_permissions(old.permissions()))?;
    fresh.persist(&target).map(drop).map_err(|error| error.error)
}
