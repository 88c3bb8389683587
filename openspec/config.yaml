schema: spec-driven

context: |
  team is a TypeScript command-line tool that gives one agent ownership of a git project.
  Each spec states, briefly, behaviour that a user can observe. The manual is under docs/.
