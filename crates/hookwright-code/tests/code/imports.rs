//! What code imports.

use hookwright_code::script::{Language, Loads, Started, loads};
use hookwright_code::text::plain;

fn python_imports(code: &str) -> Loads {
    loads(code, Language::Python, "/app/h/a.py")
}

/// What some code starts, with `…` for unknown text and `;` between the possibilities.
fn started(code: &str, language: Language) -> String {
    let describe = |started: &Started| match started {
        Started::Command(words) => format!("run {}", words.join(" ")),
        Started::Line(line) => format!("sh {line}"),
        Started::Module(name) => format!("import {name}"),
        Started::File(path) => format!("load {path}"),
    };
    let starts = loads(code, language, "/app/h/a").starts;
    let described: Vec<_> = starts.iter().map(|start| describe(&start.started)).collect();
    plain(&described.join("; ")).into_owned()
}

#[test]
fn python_imports_in_many_ways() {
    for (code, expected) in [
        ("\u{feff}import a, b.c as d", "a b.c"),
        ("from a import (\r\n  b,  # )\r\n  c as d,\r\n)", "a.b a.c"),
        ("from . import a\nfrom ...b import c\nfrom.import d", ".a ...b.c .d"),
        ("from a \\\n import *", "a.*"),
        ("try: import a\nx = '#'; import b", "a b"),
        ("'''\nimport a\n'''\n# import b\nraise c from d", ""),
    ] {
        assert_eq!(python_imports(code).modules.join(" "), expected, "{code}");
    }
}

#[test]
fn changes_of_pythons_search_path_are_found() {
    let code =
        "sys.path.insert(\n  0, str(ROOT / 'a' / 'b'))\nsys.path.append(c)  # 'd'\n# sys.path";
    assert_eq!(python_imports(code).path_changes, [&["a", "b"][..], &[]]);
}

#[test]
fn javascript_imports_in_many_ways() {
    for (code, expected) in [
        ("import a from 'a'; import './b'; export * from\n\"c\"", "a ./b c"),
        ("function f() { return `${require(/* b */ 'a')}` + __require('b') }", "a b"),
        ("x = /'/; await import(`a`, {with: b}); import(`${c}`)", "a"),
        ("// require('a')\nlog(\"from 'b'\"); Buffer.from('c')", ""),
    ] {
        assert_eq!(
            loads(code, Language::JavaScript, "/a.js").modules.join(" "),
            expected,
            "{code}"
        );
    }
}

#[test]
fn a_search_path_is_worked_out_through_variables() {
    for (code, expected) in [
        (
            "src = Path(__file__).resolve().parent.parent / 'src'\nsys.path.insert(0, str(src))",
            "/app/src",
        ),
        (
            "D: str = os.path.dirname(os.path.abspath(__file__))\nsys.path.append(D + '/lib')",
            "/app/h/lib",
        ),
        ("sys.path.insert(0, os.path.join(Path(__file__).parents[1], 'a', 'b'))", "/app/a/b"),
        ("site.addsitedir(f\"{os.environ['ROOT']}/lib\")", "…/lib"),
        ("sys.path[:0] = ['a', 'b']\nsys.path += ['c']", "a b c"),
    ] {
        assert_eq!(plain(&python_imports(code).search_paths.join(" ")), expected, "{code}");
    }
}

#[test]
fn python_starts_code_in_many_ways() {
    for (code, expected) in [
        ("subprocess.run(['git'] + args, text=True)", "run git …"),
        (
            "subprocess.Popen([sys.executable, Path(__file__).with_name('b.py')])",
            "run python3 /app/h/b.py",
        ),
        (
            "if x:\n  s = 'a.sh'\nelse:\n  s = 'b.sh'\nos.system(f'sh {s}')",
            "sh sh a.sh; sh sh b.sh",
        ),
        ("cmd = ['ls']\ndef go(cmd):\n  subprocess.call(cmd)", "run ls; sh …"),
        ("import subprocess as p\ndef go(a):\n  p.run(['sh', a])\ngo('b')", "run sh …; run sh b"),
        ("from subprocess import run\nrun(args=('a', *b))", "run a …"),
        ("importlib.import_module('checks.' + name)", "import checks.…"),
        ("spec_from_file_location('m', 'a.py' if x else 'b.py')", "load a.py; load b.py"),
        ("exec(open('b.py').read())", "load b.py"),
        ("app.run(x); run(y); platform.system(); ast.literal_eval(z); def exec(a): pass", ""),
    ] {
        assert_eq!(started(code, Language::Python), expected, "{code}");
    }
}

#[test]
fn javascript_starts_code_in_many_ways() {
    for (code, expected) in [
        ("spawnSync('bash', [__dirname + '/' + process.argv[2] + '.sh'])", "run bash /app/h/….sh"),
        ("const b = path.join(__dirname, '..', 'b.js')\ncp.fork(b)", "load /app/h/../b.js"),
        ("execFile(process.execPath, ['b.js', ...rest], {cwd})", "run node b.js …"),
        ("require('child_process').exec(`sh ${x ? 'a' : 'b'}.sh`)", "sh sh a.sh; sh sh b.sh"),
        ("await import(new URL('./b.mjs', import.meta.url).href)", "import /app/h/./b.mjs"),
        ("Bun.spawn(['sh', 'a.sh']); await $`sh b.sh`", "run sh a.sh; sh sh b.sh"),
        ("import {spawn as go} from 'node:child_process'; go('a')", "sh a"),
        (
            "const c = require('child_process')\nconst sh = promisify(c.exec)\nc.exec('a'); sh('b')",
            "sh a; sh b",
        ),
        ("require(`./rules/${name}`)", "import ./rules/…"),
        ("/a/.exec(text); pattern.exec(text); require('./a'); function spawn(a) {}", ""),
    ] {
        assert_eq!(started(code, Language::JavaScript), expected, "{code}");
    }
}

#[test]
fn in_other_languages_loading_is_noticed_and_guessed_at() {
    assert_eq!(started("require 'json'\nputs 'system'", Language::Ruby), "");
    assert_eq!(started("system(\"sh #{a}\")", Language::Ruby), "load …; sh sh …");
    let loaded = started("require __DIR__ . '/b.php';", Language::Php);
    assert!(loaded.starts_with("load …; ") && loaded.contains("load /app/h//b.php;"), "{loaded}");
}
