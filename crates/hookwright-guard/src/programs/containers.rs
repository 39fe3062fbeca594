//! Containers and clusters.

use hookwright_code::shell::Arguments;

use super::{Call, Program};
use crate::files::{Access, Machine, Mount};
use crate::text::{SOME, is_unknown, join};

/// The options with a value before docker's subcommand, and those of `run` and `exec`.
#[rustfmt::skip]
const GLOBAL: &[&str] = &[
    "H", "c", "f", "l", "p", "ansi", "config", "context", "env-file", "file", "host", "log-level",
    "parallel", "profile", "progress", "project-directory", "project-name",
];
#[rustfmt::skip]
const RUN: &[&str] = &[
    "a", "c", "e", "h", "l", "m", "p", "u", "v", "w", "add-host", "attach", "cap-add", "cap-drop",
    "cgroupns", "cidfile", "cpu-shares", "cpus", "cpuset-cpus", "detach-keys", "device", "dns",
    "entrypoint", "env", "env-file", "expose", "gpus", "group-add", "health-cmd", "health-interval",
    "hostname", "index", "ip", "ipc", "label", "link", "log-driver", "log-opt", "memory",
    "memory-swap", "mount", "name", "net", "network", "network-alias", "pid", "pids-limit",
    "platform", "publish", "pull", "restart", "runtime", "security-opt", "shm-size", "stop-signal",
    "stop-timeout", "sysctl", "tmpfs", "ulimit", "user", "userns", "volume", "volumes-from",
    "workdir",
];
/// The options with a value that may come before the subcommand of `kubectl`.
#[rustfmt::skip]
const KUBECTL: &[&str] = &[
    "n", "s", "v", "as", "as-group", "cluster", "context", "kubeconfig", "namespace",
    "request-timeout", "server", "token", "user",
];

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "docker" | "podman" | "nerdctl" | "docker-compose" | "podman-compose" => docker,
        "kubectl" | "oc" => kubectl,
        _ => return None,
    })
}

pub fn destroys(name: &str) -> &'static [&'static str] {
    match name {
        "docker" | "podman" | "nerdctl" => &[
            "rm|rmi",
            "container|image|volume|network|system|builder|buildx|stack|service|secret|pod|machine \
             rm|remove|prune|reset",
            "compose down -v|--volumes|--rmi",
            "compose rm",
            "swarm leave",
        ],
        "docker-compose" | "podman-compose" => &["down -v|--volumes|--rmi", "rm"],
        "kubectl" | "oc" => &["delete|drain", "replace --force", "apply --prune"],
        "helm" => &["uninstall|un|delete|del"],
        "helmfile" | "skaffold" | "tilt" => &["destroy|delete|down"],
        "kind" | "minikube" | "colima" | "limactl" | "multipass" | "lxc" | "incus" => {
            &["delete|purge"]
        }
        "crictl" => &["rm|rmi|rmp"],
        "k3d" => &["* delete"],
        "kubeadm" | "talosctl" => &["reset"],
        "virsh" => &["undefine|vol-delete"],
        _ => &[],
    }
}

fn docker(call: &mut Call) {
    let (_, mut rest) = Arguments::leading(call.args, GLOBAL);
    let mut is_service = call.name.ends_with("compose");
    if let Some((group, after)) =
        rest.split_first().filter(|(word, _)| matches!(word.as_str(), "compose" | "container"))
    {
        is_service |= group == "compose";
        rest = Arguments::leading(after, GLOBAL).1;
    }
    let Some((verb, rest)) = rest.split_first() else { return };
    let (options, operands) = Arguments::leading(rest, RUN);
    let machine = match verb.as_str() {
        "run" if !is_service => Machine::Container(mounts(call, &options).into()),
        "run" | "exec" => Machine::Remote,
        "cp" => return copy(call, operands),
        // What is asked for is named in the format, or in a filter later in the same pipeline.
        "inspect"
            if [".Env", " Env", ".Config}}"]
                .iter()
                .any(|sign| call.shell.observer.part.text().contains(sign)) =>
        {
            return call.print_remote_variables();
        }
        _ => return,
    };
    for file in options.values(&["env-file"]) {
        call.load(file);
    }
    let entrypoint = options.value(&["entrypoint"]).map(str::to_owned);
    let command: Vec<_> = entrypoint.into_iter().chain(operands.iter().skip(1).cloned()).collect();
    let somewhere = SOME.to_string();
    call.on_machine(machine, options.value(&["w", "workdir"]).unwrap_or(&somewhere), |call| {
        call.run(&command)
    });
}

/// The host's directories in a container.
fn mounts<'a>(call: &Call, options: &Arguments<'a>) -> Vec<Mount> {
    let volumes = options.values(&["v", "volume"]).filter_map(|volume| {
        let mut fields = volume.split(':');
        fields.next().zip(fields.next())
    });
    let binds = options.values(&["mount"]).filter_map(|mount: &'a str| {
        let field = |keys: &[&str]| {
            mount
                .split(',')
                .filter_map(|field| field.split_once('='))
                .find(|(key, _)| keys.contains(key))
        };
        Some((field(&["source", "src"])?.1, field(&["target", "destination", "dst"])?.1))
    });
    volumes
        .chain(binds)
        .filter(|(outside, _)| outside.starts_with(|c| matches!(c, '/' | '.') || is_unknown(c)))
        .map(|(outside, inside)| Mount {
            inside: inside.to_owned(),
            outside: join(&call.cwd, outside),
        })
        .collect()
}

fn copy(call: &mut Call, operands: &[String]) {
    if let [source, destination, ..] = operands {
        let source = source.split_once(':').map_or(&**source, |(_, path)| path);
        call.file(Access::Copy, source);
        if !destination.contains(':') {
            let target = call.landing(source, destination);
            call.file(Access::Overwrite, &target);
        }
    }
}

fn kubectl(call: &mut Call) {
    let (_, rest) = Arguments::leading(call.args, KUBECTL);
    match rest.split_first() {
        Some((verb, rest)) if verb == "exec" => {
            let command = rest.splitn(2, |word| word == "--").nth(1).unwrap_or_default();
            call.remotely(|call| call.run(command));
        }
        Some((verb, rest)) if verb == "cp" => copy(call, Arguments::leading(rest, &["c", "n"]).1),
        Some((verb, rest)) if verb == "get" && shows_secret(rest) => call.print_credential(),
        _ => {}
    }
}

/// Whether the arguments of `kubectl get` ask for what is in a Secret, and not only its name.
fn shows_secret(args: &[String]) -> bool {
    let arguments =
        Arguments::read(args, &*[KUBECTL, &["l", "o", "output", "selector", "template"]].concat());
    let kinds = arguments.operands.first().copied().unwrap_or_default();
    let shows_data = |format: &str| matches!(format, "json" | "yaml") || format.contains(".data");
    kinds.split([',', '/']).any(|kind| matches!(kind, "secret" | "secrets"))
        && arguments
            .values(&["o", "output", "template"])
            .any(|format| shows_data(format.trim_start_matches('=')))
}
