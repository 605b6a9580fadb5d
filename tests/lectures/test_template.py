import pytest

UNTOUCHED = [
    "no end of line",
    "a\r\nb\nc\rd \t\r\n\r\n",
    "form\ffeed, next\x85line and\u2028separator\n",
    "{{ braces }} {% and %} {# Jinja's own #} 100% é 数",
    "x <<- x + 1\n#> [1] 2\na %>% b >> c",
    "<<setup, echo=FALSE>>=\nx <- 1\n@\n",
    "<<>>=\r\n@",
    r"\newcommand{\on}[2]{\only<#1>{#2}\ifnum\x<##1 \fi} #> later",
]


@pytest.mark.parametrize("text", UNTOUCHED)
@pytest.mark.parametrize("kind", ["tex", "md"])
def test_what_is_no_tag_is_left_byte_for_byte(render, text, kind):
    assert bytes(render(text, kind)) == text.encode()
    assert bytes(render(f"<< 1 >>\n{text}", kind)) == f"1\n{text}".encode()


@pytest.mark.parametrize("mark, encoding", [("\ufeff", "utf-8"), ("", "cp1252"), ("\ufeff", "utf-16-le")])
def test_the_output_is_saved_as_the_template_was(render, mark, encoding):
    text = mark + "Le café coûte {} euros, à peu près.\r\n"
    assert bytes(render(text.format("<< fit.n >>").encode(encoding))) == text.format(5).encode(encoding)


@pytest.mark.parametrize(
    "template, text",
    [
        ("  <% if true %>  \r\n a\n  <% endif %>\n", "    \r\n a\n  \n"),
        ("a \n <%- if true -%> \n b <% endif %>", "ab "),
        ("a <<- 1 ->> b", "a1b"),
        ("a <# one\r\ntwo #>\r\nb <#three#>", "a \r\nb "),
        ("<% raw %>a << b <# \r\n<% if<% endraw %>", "a << b <# \r\n<% if"),
        ("total <<- << fit.n >>", "total <<- 5"),
        ('<< "a >> b" | safe >>', "a >> b"),
        (r'<< "\beta \tau \\ \nu" | safe >> << "\\beta" | safe >>', r"\beta \tau \\ \nu \beta"),
        ("<< fit.n\r\n + 1 >>", "6"),
    ],
)
def test_tags(render, template, text):
    assert render(template).text == text


@pytest.mark.parametrize("content, words", [(b"\xef\xbb\xbf\n", "is empty"), (b"%PDF\0\1\2", "not a text file")])
def test_what_is_no_template(refusal, content, words):
    assert words in refusal(content)


def test_a_fragment_takes_the_line_ends_of_the_template(render):
    text = render('a\r\n<< derive("ols") >>\r\n').text
    assert text.count("\n") == text.count("\r\n") > 10


@pytest.mark.parametrize(
    "template, line, words",
    [
        ("\n$p << n$, so\nit's\n", 2, "<% raw %><<<% endraw %>"),
        ("\r\n\r\n$p << n$ and $n >> p$", 3, "<% raw %><<<% endraw %>"),
        ("\r\ril dit <<bonjour>>", 3, "<% raw %><<<% endraw %>"),
        ("$a <% a remark\n b$", 1, "<% raw %><%<% endraw %>"),
        ("[up](<#the top>)\n\n#> 1", 1, "<% raw %><#<% endraw %>"),
        ("<<-m.beta>>", 1, "no minus sign"),
        ("<% raw %>", 1, "has no <% endraw %>"),
        ("a\n<% for i in [1] %>\n<% if i %><% endif %>\n<< i >>\n", 2, "this for has no <% endfor %>"),
        ("<# a\nb #>\n<% endif %>", 3, "endif"),
        ("<< 1 +\n 2 >>\n<< m.beta_hot >>", 3, "did you mean 'beta_hat'"),
        ("<% for i in [1, 0] %>\n<< 1 / i >>\n<% endfor %>", 2, "divides by zero"),
        ("<% macro f(j) %>\n<< fit.coefficients[j] >>\n<% endmacro %>\n<< f(2) >>", 2, "there are 2"),
        ("\n<% if fit.slope %><% endif %>", 2, "unknown attribute"),
        ("\n<% set a = derive('olss') %>", 2, "did you mean 'ols'"),
        ("\n<< m.beta * m.X >>", 2, "cannot multiply"),
        ("\n<< 1 | numbr(3) >>", 2, "did you mean 'number'"),
        ("\n<< derive() >>", 2, "topic"),
    ],
)
def test_an_error_gives_the_line(refusal, template, line, words):
    message = refusal(template)
    assert message.startswith(f"t.tex.j2:{line}: ") and words in message
