//! Nesting tokens into statements, as tree-sitter-bash reads their outline.

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::Scanner;
use super::token::Token;
use crate::{Branch, CaseArm, Connector, Problem, Statement, StatementKind};

impl Scanner<'_> {
    /// The statements that the tokens make or, if they make none, their commands as a flat list.
    pub(super) fn structure(&mut self, tokens: Vec<Token>, balanced: bool) -> Vec<Statement> {
        if is_flat(&tokens) {
            return flatten(tokens);
        }
        let mut outline = String::new();
        let mut offsets = Vec::with_capacity(tokens.len());
        for token in &tokens {
            offsets.push(outline.len());
            outline.extend([quickest_form(token.outline), " "]);
        }
        let tree =
            (balanced && is_plausible(&tokens)).then(|| self.read_outline(&outline)).flatten();
        let Some(tree) = tree else {
            self.report(Problem::Syntax);
            return flatten(tokens);
        };
        let mut builder = Builder { tokens, offsets };
        let mut statements = builder.body(tree.root_node());
        let missed = flatten(builder.tokens);
        if !missed.is_empty() {
            self.report(Problem::Syntax);
            statements.extend(missed);
        }
        statements
    }

    fn read_outline(&mut self, outline: &str) -> Option<Tree> {
        let parser = self.grammar.get_or_insert_with(Parser::new);
        // This also resets a parser that was stopped.
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
        // Recovery from an error can take quadratic time, and its result is not used.
        let mut stop_at_error = |state: &ParseState| {
            if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut stop_at_error);
        let mut read = |offset, _| outline.as_bytes().get(offset..).unwrap_or_default();
        let tree = parser.parse_with_options(&mut read, None, Some(options))?;
        (!tree.root_node().has_error()).then_some(tree)
    }
}

/// The grammar is several times slower on `|` and `&` than on operators that nest the same way.
fn quickest_form(outline: &str) -> &str {
    match outline {
        "|" => "&&",
        "&" => ";",
        _ => outline,
    }
}

/// Whether the tokens are only commands, one after the other.
fn is_flat(tokens: &[Token]) -> bool {
    tokens.iter().zip(["x", ";"].iter().cycle()).all(|(token, expected)| token.outline == *expected)
}

/// Whether each operator has its operands and each function a body. The grammar would take a
/// token that follows a command for an argument.
fn is_plausible(tokens: &[Token]) -> bool {
    let joins = |token: &Token| matches!(token.outline, "|" | "&&" | "||");
    let separates = |token: &Token| joins(token) || matches!(token.outline, ";" | "&");
    let pairs_fit = tokens.iter().zip(tokens.iter().skip(1)).all(|(left, right)| {
        if left.outline == "x()" {
            matches!(right.outline, "{" | "(" | "if")
        } else if matches!(right.outline, ";;" | ")") {
            !joins(left)
        } else {
            left.ends_command() == separates(right)
        }
    });
    pairs_fit && !tokens.last().is_some_and(joins)
}

fn flatten(tokens: Vec<Token>) -> Vec<Statement> {
    let statement = |Token { content, redirects, negated, span, .. }| {
        let redirected = (!redirects.is_empty()).then(|| StatementKind::Group(Vec::new()));
        let kind = content.or(redirected)?;
        Some(Statement { kind, redirects, negated, background: false, span })
    };
    tokens.into_iter().filter_map(statement).collect()
}

/// Moves the contents of tokens into the shape of the outline's tree.
struct Builder {
    tokens: Vec<Token>,
    /// Where each token starts in the outline.
    offsets: Vec<usize>,
}

impl Builder {
    fn token_at(&mut self, offset: usize) -> &mut Token {
        let index = self.offsets.partition_point(|start| *start <= offset).saturating_sub(1);
        &mut self.tokens[index]
    }

    fn body(&mut self, node: Node) -> Vec<Statement> {
        self.sequence(&children(node))
    }

    /// The statements among some sibling nodes.
    fn sequence(&mut self, nodes: &[Node]) -> Vec<Statement> {
        let mut statements: Vec<Statement> = Vec::new();
        for node in nodes {
            match statements.last_mut() {
                Some(last) if self.token_at(node.start_byte()).outline == "&" => {
                    last.background = true
                }
                _ => statements.extend(self.statement(*node)),
            }
        }
        statements
    }

    fn statement(&mut self, node: Node) -> Option<Statement> {
        let kind = match node.kind() {
            "list" => return self.chain(node),
            "command" => self.content(node)?,
            "subshell" => StatementKind::Subshell(self.body(node)),
            "compound_statement" => StatementKind::Group(self.body(node)),
            "if_statement" => self.conditional(node),
            "while_statement" => StatementKind::While(Branch {
                condition: self.body(node),
                body: self.body(node.child_by_field_name("body")?),
            }),
            "for_statement" | "case_statement" | "function_definition" => self.headed(node)?,
            _ => return None,
        };
        let first = self.token_at(node.start_byte());
        let (start, negated) = (first.span.start, first.negated);
        let last = self.token_at(node.end_byte().saturating_sub(1));
        let redirects = std::mem::take(&mut last.redirects);
        Some(Statement { kind, redirects, negated, background: false, span: start..last.span.end })
    }

    fn content(&mut self, node: Node) -> Option<StatementKind> {
        self.token_at(node.start_byte()).content.take()
    }

    /// A statement whose first token holds all but its body.
    fn headed(&mut self, node: Node) -> Option<StatementKind> {
        let mut kind = self.content(node)?;
        let inner = node.child_by_field_name("body");
        match &mut kind {
            StatementKind::For { body, .. } => *body = self.body(inner?),
            StatementKind::Function { body, .. } => **body = self.statement(inner?)?,
            StatementKind::Case { arms, .. } => {
                for item in children(node).into_iter().filter(|item| item.kind() == "case_item") {
                    if let Some(StatementKind::Test(patterns)) = self.content(item) {
                        arms.push(CaseArm { patterns, body: self.body(item) });
                    }
                }
            }
            _ => {}
        }
        Some(kind)
    }

    fn conditional(&mut self, node: Node) -> StatementKind {
        let mut branches = vec![self.branch(node)];
        let mut otherwise = Vec::new();
        for clause in children(node) {
            match clause.kind() {
                "elif_clause" => branches.push(self.branch(clause)),
                "else_clause" => otherwise = self.body(clause),
                _ => {}
            }
        }
        StatementKind::If { branches, otherwise }
    }

    fn branch(&mut self, node: Node) -> Branch {
        let nodes = children(node);
        let then = nodes.iter().position(|node| node.kind() == "then").unwrap_or_default();
        Branch { condition: self.sequence(&nodes[..then]), body: self.sequence(&nodes[then..]) }
    }

    /// A list or pipeline. The grammar nests these as deep as they are long, so no recursion here.
    fn chain(&mut self, node: Node) -> Option<Statement> {
        let mut members = vec![(Connector::And, Vec::new())];
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            match node.kind() {
                "list" => pending.extend(children(node).into_iter().rev()),
                "&&" if self.token_at(node.start_byte()).outline == "|" => {}
                "&&" => members.push((Connector::And, Vec::new())),
                "||" => members.push((Connector::Or, Vec::new())),
                _ => members.last_mut()?.1.extend(self.statement(node)),
            }
        }
        let mut members = members.into_iter().filter_map(|(by, stages)| Some((by, piped(stages)?)));
        let (_, first) = members.next()?;
        let rest: Vec<_> = members.collect();
        let Some((_, last)) = rest.last() else { return Some(first) };
        let span = first.span.start..last.span.end;
        Some(Statement::new(StatementKind::AndOr { first: Box::new(first), rest }, span))
    }
}

fn piped(mut stages: Vec<Statement>) -> Option<Statement> {
    let [first, .., last] = stages.as_mut_slice() else { return stages.pop() };
    let span = first.span.start..last.span.end;
    let negated = std::mem::take(&mut first.negated);
    Some(Statement { negated, ..Statement::new(StatementKind::Pipeline(stages), span) })
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}
