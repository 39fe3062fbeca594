//! How programs are given a password on their command line.

/// An option that takes a password.
pub struct PasswordOption {
    /// How the command starts. `mysql` also stands for `mysqldump`.
    pub program: &'static str,
    pub option: &'static str,
    /// Whether the value may follow with no space, as in `-psecret`.
    pub is_attached: bool,
}

const fn attached(program: &'static str, option: &'static str) -> PasswordOption {
    PasswordOption { program, option, is_attached: true }
}

const fn apart(program: &'static str, option: &'static str) -> PasswordOption {
    PasswordOption { program, option, is_attached: false }
}

pub const PASSWORD_OPTIONS: &[PasswordOption] = &[
    attached("7z", "-p"),
    apart("cqlsh", "-p"),
    attached("curl", "-u"),
    apart("curl", "--user"),
    apart("curl", "--proxy-user"),
    apart("ipmitool", "-P"),
    attached("ldap", "-w"),
    apart("ldappasswd", "-s"),
    apart("lftp", "-u"),
    attached("login", "-p"),
    attached("mariadb", "-p"),
    attached("mongo", "-p"),
    apart("mosquitto", "-P"),
    attached("mysql", "-p"),
    apart("openssl", "-k"),
    apart("openssl", "-K"),
    apart("openssl", "-passin"),
    apart("openssl", "-passout"),
    attached("rar ", "-p"),
    attached("redis-cli", "-a"),
    apart("secret ", "--from-literal"),
    apart("secret ", "--value"),
    attached("secret set", "-b"),
    apart("secret set", "--body"),
    apart("security add", "-w"),
    apart("security unlock", "-p"),
    apart("smbclient", "-U"),
    attached("sqlcmd", "-P"),
    apart("ssh-keygen", "-N"),
    apart("ssh-keygen", "-P"),
    attached("sshpass", "-p"),
    apart("ssm put-parameter", "--value"),
    apart("twine", "-p"),
    attached("unrar", "-p"),
    attached("unzip", "-P"),
    apart("useradd", "-p"),
    apart("usermod", "-p"),
    attached("zip", "-P"),
];

/// Commands whose last word is a password, and whose other words might be.
pub const PASSWORD_OPERANDS: &[&str] = &[
    "htpasswd -",
    "mosquitto_passwd -b",
    "openssl passwd",
    "rabbitmqctl add_user",
    "rabbitmqctl change_password",
    "redis-cli auth",
    "vault kv put",
    "vault login",
    "vault operator unseal",
    "wpa_passphrase",
];

/// Signs that a command reads a password from its input.
pub const PASSWORD_READERS: &[&str] = &[
    "-stdin",
    "--passphrase-fd",
    "--with-token",
    "cryptsetup",
    "kinit",
    "passwd",
    "secret create",
    "secret put",
    "secret set",
    "sudo -S",
    "sudo -kS",
    "vault login",
];
