course: {id: kept}
sections:
  - {id: first, sectionExam: {questionCount: 2, passingScore: 0.5}}
  - {id: second}
concepts:
  - id: a
    section: first
    knowledgePoints: [{id: k, problems: [{id: a1}, {id: a2}, {id: a3}]}]
  - id: b
    section: first
    prerequisites: [a]
    knowledgePoints: [{id: k, problems: [{id: b1}, {id: b2}]}]
  - {id: c, section: second, prerequisites: [b]}
problems:
  - id: steps
    steps: [{concepts: [c]}, {concepts: [a]}]
