use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::setup::{self, Environment, Need};

pub fn run() -> Result<ExitCode> {
    let export = if cfg!(windows) { powershell_export } else { posix_export };
    for variable in setup::provide(&Environment::default(), &Need::for_tests())?.variables() {
        let path = variable.path.to_str().with_context(|| format!("{:?} is not Unicode", variable.path))?;
        println!("{}", export(variable.name, path, variable.is_list));
    }
    Ok(ExitCode::SUCCESS)
}

/// The shell supplies the rest of a list, because Cargo has added its own folders to the one that xtask sees.
fn posix_export(name: &str, path: &str, is_list: bool) -> String {
    let rest = if is_list { format!("\"${{{name}:+:${name}}}\"") } else { String::new() };
    format!("export {name}='{}'{rest}", path.replace('\'', r"'\''"))
}

fn powershell_export(name: &str, path: &str, is_list: bool) -> String {
    let rest = if is_list { format!(" + ';' + $env:{name}") } else { String::new() };
    format!("$env:{name} = '{}'{rest}", path.replace('\'', "''"))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_back_an_awkward_path_and_keeps_the_rest_of_a_list() {
        let path = "/it's a \"$HOME\" `of` \\mine";
        for (before, is_list, after) in [("", true, ""), ("/a b", true, ":/a b"), ("/old", false, "")] {
            let script = format!("{}; printenv FOLDERS", posix_export("FOLDERS", path, is_list));
            let shell = std::process::Command::new("sh").args(["-c", &script]).env("FOLDERS", before).output().unwrap();
            assert_eq!(String::from_utf8_lossy(&shell.stdout), format!("{path}{after}\n"));
        }
    }
}
