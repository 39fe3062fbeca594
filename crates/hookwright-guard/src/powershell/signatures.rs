//! The parameters of each cmdlet that is followed, as `Get-Command` lists them in PowerShell 7.6.
//!
//! A parameter may be shortened to any start of its name that is unique in its cmdlet, so `-Fi` is
//! `-Filter` to one cmdlet and `-FilePath` to another. That is why the tables have them all.

use self::Arity::{List, Single, Switch};

/// How many of the following words a parameter takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Arity {
    Switch,
    /// One. The further items of a list of paths or values do no harm as operands.
    Single,
    /// All up to the next parameter.
    List,
}

/// A parameter's name, how many words it takes, and its aliases.
pub struct Parameter(pub &'static str, pub Arity, pub &'static [&'static str]);

/// The parameters of every cmdlet, or of every one that changes something.
pub const COMMON: &[Parameter] = &[
    Parameter("verbose", Switch, &["vb"]),
    Parameter("debug", Switch, &["db"]),
    Parameter("erroraction", Single, &["ea"]),
    Parameter("warningaction", Single, &["wa"]),
    Parameter("informationaction", Single, &["infa"]),
    Parameter("progressaction", Single, &["proga"]),
    Parameter("errorvariable", Single, &["ev"]),
    Parameter("warningvariable", Single, &["wv"]),
    Parameter("informationvariable", Single, &["iv"]),
    Parameter("outvariable", Single, &["ov"]),
    Parameter("outbuffer", Single, &["ob"]),
    Parameter("pipelinevariable", Single, &["pv"]),
    Parameter("whatif", Switch, &["wi"]),
    Parameter("confirm", Switch, &["cf"]),
];

/// The files to work on.
const PATHS: &[Parameter] =
    &[Parameter("path", Single, &[]), Parameter("literalpath", Single, &["pspath", "lp"])];

/// What narrows those files down.
const FILTERS: &[Parameter] = &[
    Parameter("filter", Single, &[]),
    Parameter("include", List, &[]),
    Parameter("exclude", List, &[]),
];

/// What gets past the protection of a file.
const ACCESS: &[Parameter] =
    &[Parameter("force", Switch, &[]), Parameter("credential", Single, &[])];

/// The parameters of both cmdlets for HTTP.
const WEB: &[Parameter] = &[
    Parameter("usebasicparsing", Switch, &[]),
    Parameter("uri", Single, &[]),
    Parameter("httpversion", Single, &[]),
    Parameter("websession", Single, &[]),
    Parameter("sessionvariable", Single, &["sv"]),
    Parameter("allowunencryptedauthentication", Switch, &[]),
    Parameter("authentication", Single, &[]),
    Parameter("credential", Single, &[]),
    Parameter("usedefaultcredentials", Switch, &[]),
    Parameter("certificatethumbprint", Single, &[]),
    Parameter("certificate", Single, &[]),
    Parameter("skipcertificatecheck", Switch, &[]),
    Parameter("sslprotocol", Single, &[]),
    Parameter("token", Single, &[]),
    Parameter("useragent", Single, &[]),
    Parameter("disablekeepalive", Switch, &[]),
    Parameter("connectiontimeoutseconds", Single, &["timeoutsec"]),
    Parameter("operationtimeoutseconds", Single, &[]),
    Parameter("headers", Single, &[]),
    Parameter("skipheadervalidation", Switch, &[]),
    Parameter("allowinsecureredirect", Switch, &[]),
    Parameter("maximumredirection", Single, &[]),
    Parameter("maximumretrycount", Single, &[]),
    Parameter("preserveauthorizationonredirect", Switch, &[]),
    Parameter("retryintervalsec", Single, &[]),
    Parameter("method", Single, &[]),
    Parameter("custommethod", Single, &["cm"]),
    Parameter("preservehttpmethodonredirect", Switch, &[]),
    Parameter("unixsocket", Single, &[]),
    Parameter("noproxy", Switch, &[]),
    Parameter("proxy", Single, &[]),
    Parameter("proxycredential", Single, &[]),
    Parameter("proxyusedefaultcredentials", Switch, &[]),
    Parameter("body", Single, &[]),
    Parameter("form", Single, &[]),
    Parameter("contenttype", Single, &[]),
    Parameter("transferencoding", Single, &[]),
    Parameter("infile", Single, &[]),
    Parameter("outfile", Single, &[]),
    Parameter("passthru", Switch, &[]),
    Parameter("resume", Switch, &[]),
    Parameter("skiphttperrorcheck", Switch, &[]),
];

/// A cmdlet's own parameters, in groups.
pub fn parameters_of(cmdlet: &str) -> &'static [&'static [Parameter]] {
    match cmdlet {
        "remove-item" => &[PATHS, FILTERS, ACCESS, &[Parameter("recurse", Switch, &[])]],
        "get-content" => &[
            PATHS,
            FILTERS,
            ACCESS,
            &[
                Parameter("readcount", Single, &[]),
                Parameter("totalcount", Single, &["first", "head"]),
                Parameter("tail", Single, &["last"]),
                Parameter("delimiter", Single, &[]),
                Parameter("wait", Switch, &[]),
                Parameter("raw", Switch, &[]),
                Parameter("encoding", Single, &[]),
                Parameter("asbytestream", Switch, &[]),
            ],
        ],
        "import-csv" => &[
            PATHS,
            &[
                Parameter("delimiter", Single, &[]),
                Parameter("useculture", Switch, &[]),
                Parameter("header", Single, &[]),
                Parameter("encoding", Single, &[]),
            ],
        ],
        "get-item" | "clear-content" => &[PATHS, FILTERS, ACCESS],
        "resolve-path" => &[
            PATHS,
            ACCESS,
            &[Parameter("relative", Switch, &[]), Parameter("relativebasepath", Single, &[])],
        ],
        "set-location" | "push-location" => {
            &[PATHS, &[Parameter("passthru", Switch, &[]), Parameter("stackname", Single, &[])]]
        }
        "get-childitem" => &[
            PATHS,
            FILTERS,
            &[
                Parameter("recurse", Switch, &["s", "r"]),
                Parameter("depth", Single, &[]),
                Parameter("force", Switch, &[]),
                Parameter("name", Switch, &[]),
                Parameter("attributes", Single, &[]),
                Parameter("followsymlink", Switch, &[]),
                Parameter("directory", Switch, &["ad"]),
                Parameter("file", Switch, &["af"]),
                Parameter("hidden", Switch, &["ah", "h"]),
                Parameter("readonly", Switch, &["ar"]),
                Parameter("system", Switch, &["as"]),
            ],
        ],
        "copy-item" => &[
            PATHS,
            FILTERS,
            ACCESS,
            &[
                Parameter("destination", Single, &[]),
                Parameter("container", Switch, &[]),
                Parameter("recurse", Switch, &[]),
                Parameter("passthru", Switch, &[]),
                Parameter("fromsession", Single, &[]),
                Parameter("tosession", Single, &[]),
            ],
        ],
        "compress-archive" => &[&[
            Parameter("path", Single, &[]),
            Parameter("literalpath", Single, &["pspath"]),
            Parameter("destinationpath", Single, &[]),
            Parameter("compressionlevel", Single, &[]),
            Parameter("update", Switch, &[]),
            Parameter("force", Switch, &[]),
            Parameter("passthru", Switch, &[]),
        ]],
        "move-item" => &[
            PATHS,
            FILTERS,
            ACCESS,
            &[Parameter("destination", Single, &[]), Parameter("passthru", Switch, &[])],
        ],
        "rename-item" => &[
            PATHS,
            ACCESS,
            &[Parameter("newname", Single, &[]), Parameter("passthru", Switch, &[])],
        ],
        "set-content" | "add-content" => &[
            PATHS,
            FILTERS,
            ACCESS,
            &[
                Parameter("value", Single, &[]),
                Parameter("passthru", Switch, &[]),
                Parameter("nonewline", Switch, &[]),
                Parameter("encoding", Single, &[]),
                Parameter("asbytestream", Switch, &[]),
            ],
        ],
        "out-file" => &[&[
            Parameter("filepath", Single, &["path"]),
            Parameter("literalpath", Single, &["pspath", "lp"]),
            Parameter("encoding", Single, &[]),
            Parameter("append", Switch, &[]),
            Parameter("force", Switch, &[]),
            Parameter("noclobber", Switch, &["nooverwrite"]),
            Parameter("width", Single, &[]),
            Parameter("nonewline", Switch, &[]),
            Parameter("inputobject", Single, &[]),
        ]],
        "tee-object" => &[&[
            Parameter("inputobject", Single, &[]),
            Parameter("filepath", Single, &["path"]),
            Parameter("literalpath", Single, &["pspath", "lp"]),
            Parameter("append", Switch, &[]),
            Parameter("encoding", Single, &[]),
            Parameter("variable", Single, &[]),
        ]],
        "new-item" => &[
            ACCESS,
            &[
                Parameter("path", Single, &[]),
                Parameter("name", Single, &[]),
                Parameter("itemtype", Single, &["type"]),
                Parameter("value", Single, &["target"]),
            ],
        ],
        "select-string" => &[
            PATHS,
            &[
                Parameter("culture", Single, &[]),
                Parameter("inputobject", Single, &[]),
                Parameter("pattern", Single, &[]),
                Parameter("raw", Switch, &[]),
                Parameter("simplematch", Switch, &[]),
                Parameter("casesensitive", Switch, &[]),
                Parameter("quiet", Switch, &[]),
                Parameter("list", Switch, &[]),
                Parameter("noemphasis", Switch, &[]),
                Parameter("include", List, &[]),
                Parameter("exclude", List, &[]),
                Parameter("notmatch", Switch, &[]),
                Parameter("allmatches", Switch, &[]),
                Parameter("encoding", Single, &[]),
                Parameter("context", Single, &[]),
            ],
        ],
        "invoke-webrequest" => &[WEB],
        "invoke-restmethod" => &[
            WEB,
            &[
                Parameter("followrellink", Switch, &["fl"]),
                Parameter("maximumfollowrellink", Single, &["ml"]),
                Parameter("responseheadersvariable", Single, &["rhv"]),
                Parameter("statuscodevariable", Single, &[]),
            ],
        ],
        "invoke-expression" => &[&[Parameter("command", Single, &[])]],
        "start-process" => &[&[
            Parameter("filepath", Single, &["pspath", "path"]),
            Parameter("argumentlist", List, &["args"]),
            Parameter("credential", Single, &["runas"]),
            Parameter("workingdirectory", Single, &[]),
            Parameter("loaduserprofile", Switch, &["lup"]),
            Parameter("nonewwindow", Switch, &["nnw"]),
            Parameter("passthru", Switch, &[]),
            Parameter("redirectstandarderror", Single, &["rse"]),
            Parameter("redirectstandardinput", Single, &["rsi"]),
            Parameter("redirectstandardoutput", Single, &["rso"]),
            Parameter("verb", Single, &[]),
            Parameter("windowstyle", Single, &[]),
            Parameter("wait", Switch, &[]),
            Parameter("usenewenvironment", Switch, &[]),
            Parameter("environment", Single, &[]),
        ]],
        "join-path" => &[&[
            Parameter("path", Single, &["pspath"]),
            Parameter("childpath", Single, &[]),
            Parameter("additionalchildpath", Single, &[]),
            Parameter("resolve", Switch, &[]),
            Parameter("credential", Single, &[]),
        ]],
        "write-output" => {
            &[&[Parameter("inputobject", Single, &[]), Parameter("noenumerate", Switch, &[])]]
        }
        "write-host" => &[&[
            Parameter("object", Single, &["msg", "message"]),
            Parameter("nonewline", Switch, &[]),
            Parameter("separator", Single, &[]),
            Parameter("foregroundcolor", Single, &[]),
            Parameter("backgroundcolor", Single, &[]),
        ]],
        _ => &[],
    }
}
