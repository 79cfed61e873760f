"""A page from which someone with no memory of a session can go on, made of quotations from it.

`digest` reads the session, with the help of `calls`, `commands`, `repository`, `doubts`, `todos`, `constraints` and
`language`. `sections`, `state` and `next_steps` word what it found, `page` fits that into a size, and `start` hands the
page to an agent. `outline` and `outline_text` make the few lines of `ls -l` from the same digest.
"""
