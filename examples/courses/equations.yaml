# Multi-step equation solving. Harder equations end in the steps of easier ones, so Fast-Forward
# ends a problem as soon as only mastered steps remain.
course:
  id: equations
  name: Solving linear equations
  version: "1.0"
  description: Linear equations in one unknown, one step at a time.
  estimatedHours: 1.5

policy:
  bkt: {pG: 0.1}              # a typed number is harder to guess than an option
  mastery: {threshold: 0.95}

concepts:
  - id: undo-multiplication
    name: Undoing a multiplication
    difficulty: 1
    estimatedMinutes: 10
    knowledgePoints:
      - id: method
        instruction: >-
          An equation stays true when you do the same to both sides. If x is multiplied by a
          number, divide both sides by that number, sign and all.
        workedExample: >-
          −4x = 20. Divide both sides by −4, and x = −5.

  - id: undo-addition
    name: Undoing an addition
    difficulty: 2
    estimatedMinutes: 10
    knowledgePoints:
      - id: method
        instruction: >-
          To remove a number that is added to the x term, subtract it from both sides. To remove
          one that is subtracted, add it.
        workedExample: >-
          x − 7 = 5. Add 7 to both sides, and x = 12.

  - id: like-terms
    name: Combining like terms
    difficulty: 3
    estimatedMinutes: 15
    prerequisites: [undo-multiplication, undo-addition]
    encompassing:
      - {concept: undo-multiplication, weight: 0.5}
      - {concept: undo-addition, weight: 0.3}
    knowledgePoints:
      - id: method
        instruction: >-
          Terms in x on the same side combine into one: add their coefficients. Each term keeps
          the sign in front of it.
        workedExample: >-
          7x + 2 − 3x = 14. The x terms make 4x, so 4x + 2 = 14. Then 4x = 12, and x = 3.

  - id: distribute
    name: Multiplying out brackets
    difficulty: 4
    estimatedMinutes: 15
    prerequisites: [undo-multiplication, undo-addition]
    encompassing:
      - {concept: undo-multiplication, weight: 0.5}
      - {concept: undo-addition, weight: 0.5}
    knowledgePoints:
      - id: method
        instruction: >-
          A number in front of a bracket multiplies every term inside it. A negative number
          changes the sign of each.
        workedExample: >-
          −2(x − 3) = 10 becomes −2x + 6 = 10. Then −2x = 4, and x = −2.

  - id: both-sides
    name: Unknowns on both sides
    difficulty: 5
    estimatedMinutes: 20
    prerequisites: [like-terms]
    encompassing:
      - {concept: like-terms, weight: 0.7}
    knowledgePoints:
      - id: method
        instruction: >-
          If both sides have an x term, subtract the one on the right from both sides. Then x is
          on the left only.
        workedExample: >-
          5x + 1 = 2x + 13. Subtract 2x, so 3x + 1 = 13. Then 3x = 12, and x = 4.

  - id: clear-fractions
    name: Clearing fractions
    difficulty: 5
    estimatedMinutes: 20
    prerequisites: [undo-multiplication, undo-addition]
    encompassing:
      - {concept: undo-multiplication, weight: 0.5}
      - {concept: undo-addition, weight: 0.5}
    knowledgePoints:
      - id: method
        instruction: >-
          If a whole side is divided by a number, multiply both sides by that number first.
        workedExample: >-
          (2x + 1)/3 = 5. Multiply by 3, so 2x + 1 = 15. Then 2x = 14, and x = 7.

problems:
  - id: divide-1
    difficulty: 1
    question: Solve 9x = 81
    steps:
      - concepts: [undo-multiplication]
        type: number
        question: "Find x: x = ___"
        correct: 9
        hints: [Divide both sides by 9.]
        explanation: 81 ÷ 9 = 9.

  - id: divide-2
    difficulty: 1
    question: Solve 4x = 20
    steps:
      - concepts: [undo-multiplication]
        type: number
        question: "Find x: x = ___"
        correct: 5
        hints: [Divide both sides by 4.]
        explanation: 20 ÷ 4 = 5.

  - id: divide-3
    difficulty: 1
    question: Solve 3x = 12
    steps:
      - concepts: [undo-multiplication]
        type: number
        question: "Find x: x = ___"
        correct: 4
        hints: [Divide both sides by 3.]
        explanation: 12 ÷ 3 = 4.

  - id: divide-4
    difficulty: 1
    question: Solve 2x = 6
    steps:
      - concepts: [undo-multiplication]
        type: number
        question: "Find x: x = ___"
        correct: 3
        hints: [Divide both sides by 2.]
        explanation: 6 ÷ 2 = 3.

  - id: divide-5
    difficulty: 2
    question: Solve 5x = −10
    steps:
      - concepts: [undo-multiplication]
        type: number
        question: "Find x: x = ___"
        correct: -2
        hints: [Divide both sides by 5.]
        explanation: −10 ÷ 5 = −2.

  - id: divide-6
    difficulty: 2
    question: Solve 3x = −18
    steps:
      - concepts: [undo-multiplication]
        type: number
        question: "Find x: x = ___"
        correct: -6
        hints: [Divide both sides by 3.]
        explanation: −18 ÷ 3 = −6.

  - id: divide-7
    difficulty: 2
    question: Solve −3x = 18
    steps:
      - concepts: [undo-multiplication]
        type: number
        question: "Find x: x = ___"
        correct: -6
        hints: [Divide both sides by −3.]
        explanation: 18 ÷ (−3) = −6.

  - id: divide-8
    difficulty: 2
    question: Solve 5x = −40
    steps:
      - concepts: [undo-multiplication]
        type: number
        question: "Find x: x = ___"
        correct: -8
        hints: [Divide both sides by 5.]
        explanation: −40 ÷ 5 = −8.

  - id: shift-1
    difficulty: 1
    question: Solve x + 1 = 7
    steps:
      - concepts: [undo-addition]
        type: number
        question: "Find x: x = ___"
        correct: 6
        hints: [Subtract 1 from both sides.]
        explanation: 7 − 1 = 6.

  - id: shift-2
    difficulty: 1
    question: Solve x + 4 = 7
    steps:
      - concepts: [undo-addition]
        type: number
        question: "Find x: x = ___"
        correct: 3
        hints: [Subtract 4 from both sides.]
        explanation: 7 − 4 = 3.

  - id: shift-3
    difficulty: 1
    question: Solve x + 8 = 10
    steps:
      - concepts: [undo-addition]
        type: number
        question: "Find x: x = ___"
        correct: 2
        hints: [Subtract 8 from both sides.]
        explanation: 10 − 8 = 2.

  - id: shift-4
    difficulty: 2
    question: Solve x + 7 = 3
    steps:
      - concepts: [undo-addition]
        type: number
        question: "Find x: x = ___"
        correct: -4
        hints: [Subtract 7 from both sides.]
        explanation: 3 − 7 = −4.

  - id: shift-5
    difficulty: 2
    question: Solve x − 1 = −3
    steps:
      - concepts: [undo-addition]
        type: number
        question: "Find x: x = ___"
        correct: -2
        hints: [Add 1 to both sides.]
        explanation: −3 + 1 = −2.

  - id: shift-6
    difficulty: 2
    question: Solve x − 7 = −13
    steps:
      - concepts: [undo-addition]
        type: number
        question: "Find x: x = ___"
        correct: -6
        hints: [Add 7 to both sides.]
        explanation: −13 + 7 = −6.

  - id: two-step-1
    difficulty: 2
    question: Solve 5x + 10 = 25
    steps:
      - concepts: [undo-addition]
        type: number
        question: "Leave the x term alone on its side: 5x = ___"
        correct: 15
        hints: [Subtract 10 from both sides.]
        explanation: 25 − 10 = 15.
      - concepts: [undo-multiplication]
        type: number
        question: "From 5x = 15, find x: x = ___"
        correct: 3
        hints: [Divide both sides by 5.]
        explanation: 15 ÷ 5 = 3.

  - id: two-step-2
    difficulty: 2
    question: Solve 7x + 6 = 20
    steps:
      - concepts: [undo-addition]
        type: number
        question: "Leave the x term alone on its side: 7x = ___"
        correct: 14
        hints: [Subtract 6 from both sides.]
        explanation: 20 − 6 = 14.
      - concepts: [undo-multiplication]
        type: number
        question: "From 7x = 14, find x: x = ___"
        correct: 2
        hints: [Divide both sides by 7.]
        explanation: 14 ÷ 7 = 2.

  - id: two-step-3
    difficulty: 2
    question: Solve 9x − 10 = 26
    steps:
      - concepts: [undo-addition]
        type: number
        question: "Leave the x term alone on its side: 9x = ___"
        correct: 36
        hints: [Add 10 to both sides.]
        explanation: 26 + 10 = 36.
      - concepts: [undo-multiplication]
        type: number
        question: "From 9x = 36, find x: x = ___"
        correct: 4
        hints: [Divide both sides by 9.]
        explanation: 36 ÷ 9 = 4.

  - id: two-step-4
    difficulty: 2
    question: Solve 4x − 11 = 21
    steps:
      - concepts: [undo-addition]
        type: number
        question: "Leave the x term alone on its side: 4x = ___"
        correct: 32
        hints: [Add 11 to both sides.]
        explanation: 21 + 11 = 32.
      - concepts: [undo-multiplication]
        type: number
        question: "From 4x = 32, find x: x = ___"
        correct: 8
        hints: [Divide both sides by 4.]
        explanation: 32 ÷ 4 = 8.

  - id: two-step-5
    difficulty: 3
    question: Solve 2x − 5 = −9
    steps:
      - concepts: [undo-addition]
        type: number
        question: "Leave the x term alone on its side: 2x = ___"
        correct: -4
        hints: [Add 5 to both sides.]
        explanation: −9 + 5 = −4.
      - concepts: [undo-multiplication]
        type: number
        question: "From 2x = −4, find x: x = ___"
        correct: -2
        hints: [Divide both sides by 2.]
        explanation: −4 ÷ 2 = −2.

  - id: two-step-6
    difficulty: 3
    question: Solve −9x + 3 = 75
    steps:
      - concepts: [undo-addition]
        type: number
        question: "Leave the x term alone on its side: −9x = ___"
        correct: 72
        hints: [Subtract 3 from both sides.]
        explanation: 75 − 3 = 72.
      - concepts: [undo-multiplication]
        type: number
        question: "From −9x = 72, find x: x = ___"
        correct: -8
        hints: [Divide both sides by −9.]
        explanation: 72 ÷ (−9) = −8.

  - id: two-step-7
    difficulty: 3
    question: Solve 9x + 10 = −17
    steps:
      - concepts: [undo-addition]
        type: number
        question: "Leave the x term alone on its side: 9x = ___"
        correct: -27
        hints: [Subtract 10 from both sides.]
        explanation: −17 − 10 = −27.
      - concepts: [undo-multiplication]
        type: number
        question: "From 9x = −27, find x: x = ___"
        correct: -3
        hints: [Divide both sides by 9.]
        explanation: −27 ÷ 9 = −3.

  - id: two-step-8
    difficulty: 3
    question: Solve 5x − 2 = −32
    steps:
      - concepts: [undo-addition]
        type: number
        question: "Leave the x term alone on its side: 5x = ___"
        correct: -30
        hints: [Add 2 to both sides.]
        explanation: −32 + 2 = −30.
      - concepts: [undo-multiplication]
        type: number
        question: "From 5x = −30, find x: x = ___"
        correct: -6
        hints: [Divide both sides by 5.]
        explanation: −30 ÷ 5 = −6.

  - id: like-terms-1
    difficulty: 2
    question: Solve 5x − 1 + 4x = 80
    steps:
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x − 1 = 80"
        correct: 9
        hints: [Add the coefficients 5 and 4.]
        explanation: 5x + 4x = 9x.
      - concepts: [undo-addition]
        type: number
        question: "From 9x − 1 = 80, leave the x term alone on its side: 9x = ___"
        correct: 81
        hints: [Add 1 to both sides.]
        explanation: 80 + 1 = 81.
      - concepts: [undo-multiplication]
        type: number
        question: "From 9x = 81, find x: x = ___"
        correct: 9
        hints: [Divide both sides by 9.]
        explanation: 81 ÷ 9 = 9.

  - id: like-terms-2
    difficulty: 2
    question: Solve 9x + 6 + 6x = 66
    steps:
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x + 6 = 66"
        correct: 15
        hints: [Add the coefficients 9 and 6.]
        explanation: 9x + 6x = 15x.
      - concepts: [undo-addition]
        type: number
        question: "From 15x + 6 = 66, leave the x term alone on its side: 15x = ___"
        correct: 60
        hints: [Subtract 6 from both sides.]
        explanation: 66 − 6 = 60.
      - concepts: [undo-multiplication]
        type: number
        question: "From 15x = 60, find x: x = ___"
        correct: 4
        hints: [Divide both sides by 15.]
        explanation: 60 ÷ 15 = 4.

  - id: like-terms-3
    difficulty: 2
    question: Solve 6x − 1 + 2x = 55
    steps:
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x − 1 = 55"
        correct: 8
        hints: [Add the coefficients 6 and 2.]
        explanation: 6x + 2x = 8x.
      - concepts: [undo-addition]
        type: number
        question: "From 8x − 1 = 55, leave the x term alone on its side: 8x = ___"
        correct: 56
        hints: [Add 1 to both sides.]
        explanation: 55 + 1 = 56.
      - concepts: [undo-multiplication]
        type: number
        question: "From 8x = 56, find x: x = ___"
        correct: 7
        hints: [Divide both sides by 8.]
        explanation: 56 ÷ 8 = 7.

  - id: like-terms-4
    difficulty: 2
    question: Solve 3x + 8 + 2x = 23
    steps:
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x + 8 = 23"
        correct: 5
        hints: [Add the coefficients 3 and 2.]
        explanation: 3x + 2x = 5x.
      - concepts: [undo-addition]
        type: number
        question: "From 5x + 8 = 23, leave the x term alone on its side: 5x = ___"
        correct: 15
        hints: [Subtract 8 from both sides.]
        explanation: 23 − 8 = 15.
      - concepts: [undo-multiplication]
        type: number
        question: "From 5x = 15, find x: x = ___"
        correct: 3
        hints: [Divide both sides by 5.]
        explanation: 15 ÷ 5 = 3.

  - id: like-terms-5
    difficulty: 2
    question: Solve 8x + 1 + 6x = 43
    steps:
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x + 1 = 43"
        correct: 14
        hints: [Add the coefficients 8 and 6.]
        explanation: 8x + 6x = 14x.
      - concepts: [undo-addition]
        type: number
        question: "From 14x + 1 = 43, leave the x term alone on its side: 14x = ___"
        correct: 42
        hints: [Subtract 1 from both sides.]
        explanation: 43 − 1 = 42.
      - concepts: [undo-multiplication]
        type: number
        question: "From 14x = 42, find x: x = ___"
        correct: 3
        hints: [Divide both sides by 14.]
        explanation: 42 ÷ 14 = 3.

  - id: like-terms-6
    difficulty: 3
    question: Solve 3x + 7 + 5x = −17
    steps:
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x + 7 = −17"
        correct: 8
        hints: [Add the coefficients 3 and 5.]
        explanation: 3x + 5x = 8x.
      - concepts: [undo-addition]
        type: number
        question: "From 8x + 7 = −17, leave the x term alone on its side: 8x = ___"
        correct: -24
        hints: [Subtract 7 from both sides.]
        explanation: −17 − 7 = −24.
      - concepts: [undo-multiplication]
        type: number
        question: "From 8x = −24, find x: x = ___"
        correct: -3
        hints: [Divide both sides by 8.]
        explanation: −24 ÷ 8 = −3.

  - id: like-terms-7
    difficulty: 3
    question: Solve −9x − 12 + 6x = −30
    steps:
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x − 12 = −30"
        correct: -3
        hints: [Add the coefficients −9 and 6.]
        explanation: −9x + 6x = −3x.
      - concepts: [undo-addition]
        type: number
        question: "From −3x − 12 = −30, leave the x term alone on its side: −3x = ___"
        correct: -18
        hints: [Add 12 to both sides.]
        explanation: −30 + 12 = −18.
      - concepts: [undo-multiplication]
        type: number
        question: "From −3x = −18, find x: x = ___"
        correct: 6
        hints: [Divide both sides by −3.]
        explanation: −18 ÷ (−3) = 6.

  - id: like-terms-8
    difficulty: 3
    question: Solve 2x − 7 + 2x = −35
    steps:
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x − 7 = −35"
        correct: 4
        hints: [Add the coefficients 2 and 2.]
        explanation: 2x + 2x = 4x.
      - concepts: [undo-addition]
        type: number
        question: "From 4x − 7 = −35, leave the x term alone on its side: 4x = ___"
        correct: -28
        hints: [Add 7 to both sides.]
        explanation: −35 + 7 = −28.
      - concepts: [undo-multiplication]
        type: number
        question: "From 4x = −28, find x: x = ___"
        correct: -7
        hints: [Divide both sides by 4.]
        explanation: −28 ÷ 4 = −7.

  - id: like-terms-9
    difficulty: 3
    question: Solve −4x − 2x = −42
    steps:
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x = −42"
        correct: -6
        hints: [Add the coefficients −4 and −2.]
        explanation: −4x − 2x = −6x.
      - concepts: [undo-multiplication]
        type: number
        question: "From −6x = −42, find x: x = ___"
        correct: 7
        hints: [Divide both sides by −6.]
        explanation: −42 ÷ (−6) = 7.

  - id: like-terms-10
    difficulty: 3
    question: Solve −7x + 11 + 2x = −29
    steps:
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x + 11 = −29"
        correct: -5
        hints: [Add the coefficients −7 and 2.]
        explanation: −7x + 2x = −5x.
      - concepts: [undo-addition]
        type: number
        question: "From −5x + 11 = −29, leave the x term alone on its side: −5x = ___"
        correct: -40
        hints: [Subtract 11 from both sides.]
        explanation: −29 − 11 = −40.
      - concepts: [undo-multiplication]
        type: number
        question: "From −5x = −40, find x: x = ___"
        correct: 8
        hints: [Divide both sides by −5.]
        explanation: −40 ÷ (−5) = 8.

  - id: bracket-1
    difficulty: 2
    question: Solve 2(x − 4) = 6
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: 2x − ___ = 6"
        correct: 8
        hints: [2 multiplies every term in the bracket.]
        explanation: 2 × (−4) = −8.
      - concepts: [undo-addition]
        type: number
        question: "From 2x − 8 = 6, leave the x term alone on its side: 2x = ___"
        correct: 14
        hints: [Add 8 to both sides.]
        explanation: 6 + 8 = 14.
      - concepts: [undo-multiplication]
        type: number
        question: "From 2x = 14, find x: x = ___"
        correct: 7
        hints: [Divide both sides by 2.]
        explanation: 14 ÷ 2 = 7.

  - id: bracket-2
    difficulty: 2
    question: Solve 2(2x − 1) = 30
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: 4x − ___ = 30"
        correct: 2
        hints: [2 multiplies every term in the bracket.]
        explanation: 2 × (−1) = −2.
      - concepts: [undo-addition]
        type: number
        question: "From 4x − 2 = 30, leave the x term alone on its side: 4x = ___"
        correct: 32
        hints: [Add 2 to both sides.]
        explanation: 30 + 2 = 32.
      - concepts: [undo-multiplication]
        type: number
        question: "From 4x = 32, find x: x = ___"
        correct: 8
        hints: [Divide both sides by 4.]
        explanation: 32 ÷ 4 = 8.

  - id: bracket-3
    difficulty: 2
    question: Solve 5(2x + 5) = 95
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: 10x + ___ = 95"
        correct: 25
        hints: [5 multiplies every term in the bracket.]
        explanation: 5 × 5 = 25.
      - concepts: [undo-addition]
        type: number
        question: "From 10x + 25 = 95, leave the x term alone on its side: 10x = ___"
        correct: 70
        hints: [Subtract 25 from both sides.]
        explanation: 95 − 25 = 70.
      - concepts: [undo-multiplication]
        type: number
        question: "From 10x = 70, find x: x = ___"
        correct: 7
        hints: [Divide both sides by 10.]
        explanation: 70 ÷ 10 = 7.

  - id: bracket-4
    difficulty: 2
    question: Solve 3(3x + 5) = 42
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: 9x + ___ = 42"
        correct: 15
        hints: [3 multiplies every term in the bracket.]
        explanation: 3 × 5 = 15.
      - concepts: [undo-addition]
        type: number
        question: "From 9x + 15 = 42, leave the x term alone on its side: 9x = ___"
        correct: 27
        hints: [Subtract 15 from both sides.]
        explanation: 42 − 15 = 27.
      - concepts: [undo-multiplication]
        type: number
        question: "From 9x = 27, find x: x = ___"
        correct: 3
        hints: [Divide both sides by 9.]
        explanation: 27 ÷ 9 = 3.

  - id: bracket-5
    difficulty: 2
    question: Solve 3(2x + 2) = 42
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: 6x + ___ = 42"
        correct: 6
        hints: [3 multiplies every term in the bracket.]
        explanation: 3 × 2 = 6.
      - concepts: [undo-addition]
        type: number
        question: "From 6x + 6 = 42, leave the x term alone on its side: 6x = ___"
        correct: 36
        hints: [Subtract 6 from both sides.]
        explanation: 42 − 6 = 36.
      - concepts: [undo-multiplication]
        type: number
        question: "From 6x = 36, find x: x = ___"
        correct: 6
        hints: [Divide both sides by 6.]
        explanation: 36 ÷ 6 = 6.

  - id: bracket-6
    difficulty: 3
    question: Solve −5(2x + 4) = 10
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: −10x − ___ = 10"
        correct: 20
        hints: [−5 multiplies every term in the bracket.]
        explanation: −5 × 4 = −20.
      - concepts: [undo-addition]
        type: number
        question: "From −10x − 20 = 10, leave the x term alone on its side: −10x = ___"
        correct: 30
        hints: [Add 20 to both sides.]
        explanation: 10 + 20 = 30.
      - concepts: [undo-multiplication]
        type: number
        question: "From −10x = 30, find x: x = ___"
        correct: -3
        hints: [Divide both sides by −10.]
        explanation: 30 ÷ (−10) = −3.

  - id: bracket-7
    difficulty: 3
    question: Solve −2(x − 2) = −14
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: −2x + ___ = −14"
        correct: 4
        hints: [−2 multiplies every term in the bracket.]
        explanation: −2 × (−2) = 4.
      - concepts: [undo-addition]
        type: number
        question: "From −2x + 4 = −14, leave the x term alone on its side: −2x = ___"
        correct: -18
        hints: [Subtract 4 from both sides.]
        explanation: −14 − 4 = −18.
      - concepts: [undo-multiplication]
        type: number
        question: "From −2x = −18, find x: x = ___"
        correct: 9
        hints: [Divide both sides by −2.]
        explanation: −18 ÷ (−2) = 9.

  - id: bracket-8
    difficulty: 3
    question: Solve 4(3x + 5) = −52
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: 12x + ___ = −52"
        correct: 20
        hints: [4 multiplies every term in the bracket.]
        explanation: 4 × 5 = 20.
      - concepts: [undo-addition]
        type: number
        question: "From 12x + 20 = −52, leave the x term alone on its side: 12x = ___"
        correct: -72
        hints: [Subtract 20 from both sides.]
        explanation: −52 − 20 = −72.
      - concepts: [undo-multiplication]
        type: number
        question: "From 12x = −72, find x: x = ___"
        correct: -6
        hints: [Divide both sides by 12.]
        explanation: −72 ÷ 12 = −6.

  - id: bracket-9
    difficulty: 3
    question: Solve 3(3x + 5) = −3
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: 9x + ___ = −3"
        correct: 15
        hints: [3 multiplies every term in the bracket.]
        explanation: 3 × 5 = 15.
      - concepts: [undo-addition]
        type: number
        question: "From 9x + 15 = −3, leave the x term alone on its side: 9x = ___"
        correct: -18
        hints: [Subtract 15 from both sides.]
        explanation: −3 − 15 = −18.
      - concepts: [undo-multiplication]
        type: number
        question: "From 9x = −18, find x: x = ___"
        correct: -2
        hints: [Divide both sides by 9.]
        explanation: −18 ÷ 9 = −2.

  - id: bracket-10
    difficulty: 3
    question: Solve 3(x − 2) = −18
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: 3x − ___ = −18"
        correct: 6
        hints: [3 multiplies every term in the bracket.]
        explanation: 3 × (−2) = −6.
      - concepts: [undo-addition]
        type: number
        question: "From 3x − 6 = −18, leave the x term alone on its side: 3x = ___"
        correct: -12
        hints: [Add 6 to both sides.]
        explanation: −18 + 6 = −12.
      - concepts: [undo-multiplication]
        type: number
        question: "From 3x = −12, find x: x = ___"
        correct: -4
        hints: [Divide both sides by 3.]
        explanation: −12 ÷ 3 = −4.

  - id: both-sides-1
    difficulty: 3
    question: Solve 5x − 2 = 2x + 19
    steps:
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x − 2 = 19"
        correct: 3
        hints: [Subtract 2x from both sides.]
        explanation: 5x − 2x = 3x.
      - concepts: [undo-addition]
        type: number
        question: "From 3x − 2 = 19, leave the x term alone on its side: 3x = ___"
        correct: 21
        hints: [Add 2 to both sides.]
        explanation: 19 + 2 = 21.
      - concepts: [undo-multiplication]
        type: number
        question: "From 3x = 21, find x: x = ___"
        correct: 7
        hints: [Divide both sides by 3.]
        explanation: 21 ÷ 3 = 7.

  - id: both-sides-2
    difficulty: 3
    question: Solve 7x − 7 = 4x + 17
    steps:
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x − 7 = 17"
        correct: 3
        hints: [Subtract 4x from both sides.]
        explanation: 7x − 4x = 3x.
      - concepts: [undo-addition]
        type: number
        question: "From 3x − 7 = 17, leave the x term alone on its side: 3x = ___"
        correct: 24
        hints: [Add 7 to both sides.]
        explanation: 17 + 7 = 24.
      - concepts: [undo-multiplication]
        type: number
        question: "From 3x = 24, find x: x = ___"
        correct: 8
        hints: [Divide both sides by 3.]
        explanation: 24 ÷ 3 = 8.

  - id: both-sides-3
    difficulty: 3
    question: Solve 7x + 2 = 5x + 6
    steps:
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x + 2 = 6"
        correct: 2
        hints: [Subtract 5x from both sides.]
        explanation: 7x − 5x = 2x.
      - concepts: [undo-addition]
        type: number
        question: "From 2x + 2 = 6, leave the x term alone on its side: 2x = ___"
        correct: 4
        hints: [Subtract 2 from both sides.]
        explanation: 6 − 2 = 4.
      - concepts: [undo-multiplication]
        type: number
        question: "From 2x = 4, find x: x = ___"
        correct: 2
        hints: [Divide both sides by 2.]
        explanation: 4 ÷ 2 = 2.

  - id: both-sides-4
    difficulty: 3
    question: Solve 6x + 2 = 3x + 20
    steps:
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x + 2 = 20"
        correct: 3
        hints: [Subtract 3x from both sides.]
        explanation: 6x − 3x = 3x.
      - concepts: [undo-addition]
        type: number
        question: "From 3x + 2 = 20, leave the x term alone on its side: 3x = ___"
        correct: 18
        hints: [Subtract 2 from both sides.]
        explanation: 20 − 2 = 18.
      - concepts: [undo-multiplication]
        type: number
        question: "From 3x = 18, find x: x = ___"
        correct: 6
        hints: [Divide both sides by 3.]
        explanation: 18 ÷ 3 = 6.

  - id: both-sides-5
    difficulty: 3
    question: Solve 8x − 3 = 3x + 32
    steps:
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x − 3 = 32"
        correct: 5
        hints: [Subtract 3x from both sides.]
        explanation: 8x − 3x = 5x.
      - concepts: [undo-addition]
        type: number
        question: "From 5x − 3 = 32, leave the x term alone on its side: 5x = ___"
        correct: 35
        hints: [Add 3 to both sides.]
        explanation: 32 + 3 = 35.
      - concepts: [undo-multiplication]
        type: number
        question: "From 5x = 35, find x: x = ___"
        correct: 7
        hints: [Divide both sides by 5.]
        explanation: 35 ÷ 5 = 7.

  - id: both-sides-6
    difficulty: 4
    question: Solve −2x − 11 = 3x − 21
    steps:
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x − 11 = −21"
        correct: -5
        hints: [Subtract 3x from both sides.]
        explanation: −2x − 3x = −5x.
      - concepts: [undo-addition]
        type: number
        question: "From −5x − 11 = −21, leave the x term alone on its side: −5x = ___"
        correct: -10
        hints: [Add 11 to both sides.]
        explanation: −21 + 11 = −10.
      - concepts: [undo-multiplication]
        type: number
        question: "From −5x = −10, find x: x = ___"
        correct: 2
        hints: [Divide both sides by −5.]
        explanation: −10 ÷ (−5) = 2.

  - id: both-sides-7
    difficulty: 4
    question: Solve −4x + 3 = 6x + 23
    steps:
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x + 3 = 23"
        correct: -10
        hints: [Subtract 6x from both sides.]
        explanation: −4x − 6x = −10x.
      - concepts: [undo-addition]
        type: number
        question: "From −10x + 3 = 23, leave the x term alone on its side: −10x = ___"
        correct: 20
        hints: [Subtract 3 from both sides.]
        explanation: 23 − 3 = 20.
      - concepts: [undo-multiplication]
        type: number
        question: "From −10x = 20, find x: x = ___"
        correct: -2
        hints: [Divide both sides by −10.]
        explanation: 20 ÷ (−10) = −2.

  - id: both-sides-8
    difficulty: 4
    question: Solve −8x + 6 = 2x + 46
    steps:
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x + 6 = 46"
        correct: -10
        hints: [Subtract 2x from both sides.]
        explanation: −8x − 2x = −10x.
      - concepts: [undo-addition]
        type: number
        question: "From −10x + 6 = 46, leave the x term alone on its side: −10x = ___"
        correct: 40
        hints: [Subtract 6 from both sides.]
        explanation: 46 − 6 = 40.
      - concepts: [undo-multiplication]
        type: number
        question: "From −10x = 40, find x: x = ___"
        correct: -4
        hints: [Divide both sides by −10.]
        explanation: 40 ÷ (−10) = −4.

  - id: both-sides-9
    difficulty: 4
    question: Solve −2x − 3 = −5x − 30
    steps:
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x − 3 = −30"
        correct: 3
        hints: [Add 5x to both sides.]
        explanation: −2x + 5x = 3x.
      - concepts: [undo-addition]
        type: number
        question: "From 3x − 3 = −30, leave the x term alone on its side: 3x = ___"
        correct: -27
        hints: [Add 3 to both sides.]
        explanation: −30 + 3 = −27.
      - concepts: [undo-multiplication]
        type: number
        question: "From 3x = −27, find x: x = ___"
        correct: -9
        hints: [Divide both sides by 3.]
        explanation: −27 ÷ 3 = −9.

  - id: both-sides-10
    difficulty: 4
    question: Solve 4x − 12 = −5x − 84
    steps:
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x − 12 = −84"
        correct: 9
        hints: [Add 5x to both sides.]
        explanation: 4x + 5x = 9x.
      - concepts: [undo-addition]
        type: number
        question: "From 9x − 12 = −84, leave the x term alone on its side: 9x = ___"
        correct: -72
        hints: [Add 12 to both sides.]
        explanation: −84 + 12 = −72.
      - concepts: [undo-multiplication]
        type: number
        question: "From 9x = −72, find x: x = ___"
        correct: -8
        hints: [Divide both sides by 9.]
        explanation: −72 ÷ 9 = −8.

  - id: fraction-1
    difficulty: 3
    question: Solve (3x − 2)/5 = 2
    steps:
      - concepts: [clear-fractions]
        type: number
        question: "Clear the fraction: 3x − 2 = ___"
        correct: 10
        hints: [Multiply both sides by 5.]
        explanation: 2 × 5 = 10.
      - concepts: [undo-addition]
        type: number
        question: "From 3x − 2 = 10, leave the x term alone on its side: 3x = ___"
        correct: 12
        hints: [Add 2 to both sides.]
        explanation: 10 + 2 = 12.
      - concepts: [undo-multiplication]
        type: number
        question: "From 3x = 12, find x: x = ___"
        correct: 4
        hints: [Divide both sides by 3.]
        explanation: 12 ÷ 3 = 4.

  - id: fraction-2
    difficulty: 3
    question: Solve (4x + 2)/3 = 6
    steps:
      - concepts: [clear-fractions]
        type: number
        question: "Clear the fraction: 4x + 2 = ___"
        correct: 18
        hints: [Multiply both sides by 3.]
        explanation: 6 × 3 = 18.
      - concepts: [undo-addition]
        type: number
        question: "From 4x + 2 = 18, leave the x term alone on its side: 4x = ___"
        correct: 16
        hints: [Subtract 2 from both sides.]
        explanation: 18 − 2 = 16.
      - concepts: [undo-multiplication]
        type: number
        question: "From 4x = 16, find x: x = ___"
        correct: 4
        hints: [Divide both sides by 4.]
        explanation: 16 ÷ 4 = 4.

  - id: fraction-3
    difficulty: 3
    question: Solve (9x + 8)/2 = 22
    steps:
      - concepts: [clear-fractions]
        type: number
        question: "Clear the fraction: 9x + 8 = ___"
        correct: 44
        hints: [Multiply both sides by 2.]
        explanation: 22 × 2 = 44.
      - concepts: [undo-addition]
        type: number
        question: "From 9x + 8 = 44, leave the x term alone on its side: 9x = ___"
        correct: 36
        hints: [Subtract 8 from both sides.]
        explanation: 44 − 8 = 36.
      - concepts: [undo-multiplication]
        type: number
        question: "From 9x = 36, find x: x = ___"
        correct: 4
        hints: [Divide both sides by 9.]
        explanation: 36 ÷ 9 = 4.

  - id: fraction-4
    difficulty: 3
    question: Solve (4x + 4)/6 = 6
    steps:
      - concepts: [clear-fractions]
        type: number
        question: "Clear the fraction: 4x + 4 = ___"
        correct: 36
        hints: [Multiply both sides by 6.]
        explanation: 6 × 6 = 36.
      - concepts: [undo-addition]
        type: number
        question: "From 4x + 4 = 36, leave the x term alone on its side: 4x = ___"
        correct: 32
        hints: [Subtract 4 from both sides.]
        explanation: 36 − 4 = 32.
      - concepts: [undo-multiplication]
        type: number
        question: "From 4x = 32, find x: x = ___"
        correct: 8
        hints: [Divide both sides by 4.]
        explanation: 32 ÷ 4 = 8.

  - id: fraction-5
    difficulty: 3
    question: Solve (2x + 4)/6 = 2
    steps:
      - concepts: [clear-fractions]
        type: number
        question: "Clear the fraction: 2x + 4 = ___"
        correct: 12
        hints: [Multiply both sides by 6.]
        explanation: 2 × 6 = 12.
      - concepts: [undo-addition]
        type: number
        question: "From 2x + 4 = 12, leave the x term alone on its side: 2x = ___"
        correct: 8
        hints: [Subtract 4 from both sides.]
        explanation: 12 − 4 = 8.
      - concepts: [undo-multiplication]
        type: number
        question: "From 2x = 8, find x: x = ___"
        correct: 4
        hints: [Divide both sides by 2.]
        explanation: 8 ÷ 2 = 4.

  - id: fraction-6
    difficulty: 4
    question: Solve (−9x + 12)/5 = −3
    steps:
      - concepts: [clear-fractions]
        type: number
        question: "Clear the fraction: −9x + 12 = ___"
        correct: -15
        hints: [Multiply both sides by 5.]
        explanation: −3 × 5 = −15.
      - concepts: [undo-addition]
        type: number
        question: "From −9x + 12 = −15, leave the x term alone on its side: −9x = ___"
        correct: -27
        hints: [Subtract 12 from both sides.]
        explanation: −15 − 12 = −27.
      - concepts: [undo-multiplication]
        type: number
        question: "From −9x = −27, find x: x = ___"
        correct: 3
        hints: [Divide both sides by −9.]
        explanation: −27 ÷ (−9) = 3.

  - id: fraction-7
    difficulty: 4
    question: Solve (−4x − 7)/5 = 1
    steps:
      - concepts: [clear-fractions]
        type: number
        question: "Clear the fraction: −4x − 7 = ___"
        correct: 5
        hints: [Multiply both sides by 5.]
        explanation: 1 × 5 = 5.
      - concepts: [undo-addition]
        type: number
        question: "From −4x − 7 = 5, leave the x term alone on its side: −4x = ___"
        correct: 12
        hints: [Add 7 to both sides.]
        explanation: 5 + 7 = 12.
      - concepts: [undo-multiplication]
        type: number
        question: "From −4x = 12, find x: x = ___"
        correct: -3
        hints: [Divide both sides by −4.]
        explanation: 12 ÷ (−4) = −3.

  - id: fraction-8
    difficulty: 4
    question: Solve (7x + 2)/3 = −18
    steps:
      - concepts: [clear-fractions]
        type: number
        question: "Clear the fraction: 7x + 2 = ___"
        correct: -54
        hints: [Multiply both sides by 3.]
        explanation: −18 × 3 = −54.
      - concepts: [undo-addition]
        type: number
        question: "From 7x + 2 = −54, leave the x term alone on its side: 7x = ___"
        correct: -56
        hints: [Subtract 2 from both sides.]
        explanation: −54 − 2 = −56.
      - concepts: [undo-multiplication]
        type: number
        question: "From 7x = −56, find x: x = ___"
        correct: -8
        hints: [Divide both sides by 7.]
        explanation: −56 ÷ 7 = −8.

  - id: fraction-9
    difficulty: 4
    question: Solve (−5x + 1)/3 = −8
    steps:
      - concepts: [clear-fractions]
        type: number
        question: "Clear the fraction: −5x + 1 = ___"
        correct: -24
        hints: [Multiply both sides by 3.]
        explanation: −8 × 3 = −24.
      - concepts: [undo-addition]
        type: number
        question: "From −5x + 1 = −24, leave the x term alone on its side: −5x = ___"
        correct: -25
        hints: [Subtract 1 from both sides.]
        explanation: −24 − 1 = −25.
      - concepts: [undo-multiplication]
        type: number
        question: "From −5x = −25, find x: x = ___"
        correct: 5
        hints: [Divide both sides by −5.]
        explanation: −25 ÷ (−5) = 5.

  - id: fraction-10
    difficulty: 4
    question: Solve (3x + 4)/2 = −7
    steps:
      - concepts: [clear-fractions]
        type: number
        question: "Clear the fraction: 3x + 4 = ___"
        correct: -14
        hints: [Multiply both sides by 2.]
        explanation: −7 × 2 = −14.
      - concepts: [undo-addition]
        type: number
        question: "From 3x + 4 = −14, leave the x term alone on its side: 3x = ___"
        correct: -18
        hints: [Subtract 4 from both sides.]
        explanation: −14 − 4 = −18.
      - concepts: [undo-multiplication]
        type: number
        question: "From 3x = −18, find x: x = ___"
        correct: -6
        hints: [Divide both sides by 3.]
        explanation: −18 ÷ 3 = −6.

  - id: bracket-like-terms-1
    difficulty: 4
    question: Solve 4(3x − 3) + 2x = 114
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: 12x − ___ + 2x = 114"
        correct: 12
        hints: [4 multiplies every term in the bracket.]
        explanation: 4 × (−3) = −12.
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x − 12 = 114"
        correct: 14
        hints: [Add the coefficients 12 and 2.]
        explanation: 12x + 2x = 14x.
      - concepts: [undo-addition]
        type: number
        question: "From 14x − 12 = 114, leave the x term alone on its side: 14x = ___"
        correct: 126
        hints: [Add 12 to both sides.]
        explanation: 114 + 12 = 126.
      - concepts: [undo-multiplication]
        type: number
        question: "From 14x = 126, find x: x = ___"
        correct: 9
        hints: [Divide both sides by 14.]
        explanation: 126 ÷ 14 = 9.

  - id: bracket-like-terms-2
    difficulty: 4
    question: Solve 3(x + 3) + 3x = 27
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: 3x + ___ + 3x = 27"
        correct: 9
        hints: [3 multiplies every term in the bracket.]
        explanation: 3 × 3 = 9.
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x + 9 = 27"
        correct: 6
        hints: [Add the coefficients 3 and 3.]
        explanation: 3x + 3x = 6x.
      - concepts: [undo-addition]
        type: number
        question: "From 6x + 9 = 27, leave the x term alone on its side: 6x = ___"
        correct: 18
        hints: [Subtract 9 from both sides.]
        explanation: 27 − 9 = 18.
      - concepts: [undo-multiplication]
        type: number
        question: "From 6x = 18, find x: x = ___"
        correct: 3
        hints: [Divide both sides by 6.]
        explanation: 18 ÷ 6 = 3.

  - id: bracket-like-terms-3
    difficulty: 5
    question: Solve −5(x + 5) − 6x = −3
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: −5x − ___ − 6x = −3"
        correct: 25
        hints: [−5 multiplies every term in the bracket.]
        explanation: −5 × 5 = −25.
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x − 25 = −3"
        correct: -11
        hints: [Add the coefficients −5 and −6.]
        explanation: −5x − 6x = −11x.
      - concepts: [undo-addition]
        type: number
        question: "From −11x − 25 = −3, leave the x term alone on its side: −11x = ___"
        correct: 22
        hints: [Add 25 to both sides.]
        explanation: −3 + 25 = 22.
      - concepts: [undo-multiplication]
        type: number
        question: "From −11x = 22, find x: x = ___"
        correct: -2
        hints: [Divide both sides by −11.]
        explanation: 22 ÷ (−11) = −2.

  - id: bracket-like-terms-4
    difficulty: 5
    question: Solve 3(x + 1) + 6x = −60
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: 3x + ___ + 6x = −60"
        correct: 3
        hints: [3 multiplies every term in the bracket.]
        explanation: 3 × 1 = 3.
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x + 3 = −60"
        correct: 9
        hints: [Add the coefficients 3 and 6.]
        explanation: 3x + 6x = 9x.
      - concepts: [undo-addition]
        type: number
        question: "From 9x + 3 = −60, leave the x term alone on its side: 9x = ___"
        correct: -63
        hints: [Subtract 3 from both sides.]
        explanation: −60 − 3 = −63.
      - concepts: [undo-multiplication]
        type: number
        question: "From 9x = −63, find x: x = ___"
        correct: -7
        hints: [Divide both sides by 9.]
        explanation: −63 ÷ 9 = −7.

  - id: bracket-like-terms-5
    difficulty: 5
    question: Solve −2(2x + 3) + 6x = −14
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: −4x − ___ + 6x = −14"
        correct: 6
        hints: [−2 multiplies every term in the bracket.]
        explanation: −2 × 3 = −6.
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x − 6 = −14"
        correct: 2
        hints: [Add the coefficients −4 and 6.]
        explanation: −4x + 6x = 2x.
      - concepts: [undo-addition]
        type: number
        question: "From 2x − 6 = −14, leave the x term alone on its side: 2x = ___"
        correct: -8
        hints: [Add 6 to both sides.]
        explanation: −14 + 6 = −8.
      - concepts: [undo-multiplication]
        type: number
        question: "From 2x = −8, find x: x = ___"
        correct: -4
        hints: [Divide both sides by 2.]
        explanation: −8 ÷ 2 = −4.

  - id: bracket-both-sides-1
    difficulty: 4
    question: Solve 3(x − 6) = 6x − 24
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: 3x − ___ = 6x − 24"
        correct: 18
        hints: [3 multiplies every term in the bracket.]
        explanation: 3 × (−6) = −18.
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x − 18 = −24"
        correct: -3
        hints: [Subtract 6x from both sides.]
        explanation: 3x − 6x = −3x.
      - concepts: [undo-addition]
        type: number
        question: "From −3x − 18 = −24, leave the x term alone on its side: −3x = ___"
        correct: -6
        hints: [Add 18 to both sides.]
        explanation: −24 + 18 = −6.
      - concepts: [undo-multiplication]
        type: number
        question: "From −3x = −6, find x: x = ___"
        correct: 2
        hints: [Divide both sides by −3.]
        explanation: −6 ÷ (−3) = 2.

  - id: bracket-both-sides-2
    difficulty: 4
    question: Solve 3(x + 4) = 6x + 6
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: 3x + ___ = 6x + 6"
        correct: 12
        hints: [3 multiplies every term in the bracket.]
        explanation: 3 × 4 = 12.
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x + 12 = 6"
        correct: -3
        hints: [Subtract 6x from both sides.]
        explanation: 3x − 6x = −3x.
      - concepts: [undo-addition]
        type: number
        question: "From −3x + 12 = 6, leave the x term alone on its side: −3x = ___"
        correct: -6
        hints: [Subtract 12 from both sides.]
        explanation: 6 − 12 = −6.
      - concepts: [undo-multiplication]
        type: number
        question: "From −3x = −6, find x: x = ___"
        correct: 2
        hints: [Divide both sides by −3.]
        explanation: −6 ÷ (−3) = 2.

  - id: bracket-both-sides-3
    difficulty: 5
    question: Solve −4(x − 4) = −6x − 2
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: −4x + ___ = −6x − 2"
        correct: 16
        hints: [−4 multiplies every term in the bracket.]
        explanation: −4 × (−4) = 16.
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x + 16 = −2"
        correct: 2
        hints: [Add 6x to both sides.]
        explanation: −4x + 6x = 2x.
      - concepts: [undo-addition]
        type: number
        question: "From 2x + 16 = −2, leave the x term alone on its side: 2x = ___"
        correct: -18
        hints: [Subtract 16 from both sides.]
        explanation: −2 − 16 = −18.
      - concepts: [undo-multiplication]
        type: number
        question: "From 2x = −18, find x: x = ___"
        correct: -9
        hints: [Divide both sides by 2.]
        explanation: −18 ÷ 2 = −9.

  - id: bracket-both-sides-4
    difficulty: 5
    question: Solve 2(3x + 6) = −3x − 33
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: 6x + ___ = −3x − 33"
        correct: 12
        hints: [2 multiplies every term in the bracket.]
        explanation: 2 × 6 = 12.
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x + 12 = −33"
        correct: 9
        hints: [Add 3x to both sides.]
        explanation: 6x + 3x = 9x.
      - concepts: [undo-addition]
        type: number
        question: "From 9x + 12 = −33, leave the x term alone on its side: 9x = ___"
        correct: -45
        hints: [Subtract 12 from both sides.]
        explanation: −33 − 12 = −45.
      - concepts: [undo-multiplication]
        type: number
        question: "From 9x = −45, find x: x = ___"
        correct: -5
        hints: [Divide both sides by 9.]
        explanation: −45 ÷ 9 = −5.

  - id: bracket-both-sides-5
    difficulty: 5
    question: Solve −4(3x − 2) = −2x + 48
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: −12x + ___ = −2x + 48"
        correct: 8
        hints: [−4 multiplies every term in the bracket.]
        explanation: −4 × (−2) = 8.
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x + 8 = 48"
        correct: -10
        hints: [Add 2x to both sides.]
        explanation: −12x + 2x = −10x.
      - concepts: [undo-addition]
        type: number
        question: "From −10x + 8 = 48, leave the x term alone on its side: −10x = ___"
        correct: 40
        hints: [Subtract 8 from both sides.]
        explanation: 48 − 8 = 40.
      - concepts: [undo-multiplication]
        type: number
        question: "From −10x = 40, find x: x = ___"
        correct: -4
        hints: [Divide both sides by −10.]
        explanation: 40 ÷ (−10) = −4.

  # First steps on their own. A diagnostic asks only problems of one step.
  - id: like-terms-start-1
    difficulty: 4
    question: Start to solve 9x − 8 + 3x = −104
    steps:
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x − 8 = −104"
        correct: 12
        hints: [Add the coefficients 9 and 3.]
        explanation: 9x + 3x = 12x.

  - id: like-terms-start-2
    difficulty: 4
    question: Start to solve −3x + 6 − 5x = −34
    steps:
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x + 6 = −34"
        correct: -8
        hints: [Add the coefficients −3 and −5.]
        explanation: −3x − 5x = −8x.

  - id: like-terms-start-3
    difficulty: 4
    question: Start to solve −5x − 10 − 3x = 30
    steps:
      - concepts: [like-terms]
        type: number
        question: "Combine the x terms: ___x − 10 = 30"
        correct: -8
        hints: [Add the coefficients −5 and −3.]
        explanation: −5x − 3x = −8x.

  - id: bracket-start-1
    difficulty: 4
    question: Start to solve −5(3x − 3) = −90
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: −15x + ___ = −90"
        correct: 15
        hints: [−5 multiplies every term in the bracket.]
        explanation: −5 × (−3) = 15.

  - id: bracket-start-2
    difficulty: 4
    question: Start to solve 4(x + 2) = −16
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: 4x + ___ = −16"
        correct: 8
        hints: [4 multiplies every term in the bracket.]
        explanation: 4 × 2 = 8.

  - id: bracket-start-3
    difficulty: 4
    question: Start to solve −5(2x − 3) = −55
    steps:
      - concepts: [distribute]
        type: number
        question: "Multiply out the bracket: −10x + ___ = −55"
        correct: 15
        hints: [−5 multiplies every term in the bracket.]
        explanation: −5 × (−3) = 15.

  - id: both-sides-start-1
    difficulty: 5
    question: Start to solve −8x − 3 = 3x + 63
    steps:
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x − 3 = 63"
        correct: -11
        hints: [Subtract 3x from both sides.]
        explanation: −8x − 3x = −11x.

  - id: both-sides-start-2
    difficulty: 5
    question: Start to solve −3x − 6 = 4x − 55
    steps:
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x − 6 = −55"
        correct: -7
        hints: [Subtract 4x from both sides.]
        explanation: −3x − 4x = −7x.

  - id: both-sides-start-3
    difficulty: 5
    question: Start to solve −7x + 12 = 2x − 51
    steps:
      - concepts: [both-sides]
        type: number
        question: "Gather the x terms on the left: ___x + 12 = −51"
        correct: -9
        hints: [Subtract 2x from both sides.]
        explanation: −7x − 2x = −9x.

  - id: fraction-start-1
    difficulty: 5
    question: Start to solve (3x + 6)/5 = −3
    steps:
      - concepts: [clear-fractions]
        type: number
        question: "Clear the fraction: 3x + 6 = ___"
        correct: -15
        hints: [Multiply both sides by 5.]
        explanation: −3 × 5 = −15.

  - id: fraction-start-2
    difficulty: 5
    question: Start to solve (−7x − 1)/3 = 9
    steps:
      - concepts: [clear-fractions]
        type: number
        question: "Clear the fraction: −7x − 1 = ___"
        correct: 27
        hints: [Multiply both sides by 3.]
        explanation: 9 × 3 = 27.

  - id: fraction-start-3
    difficulty: 5
    question: Start to solve (2x − 6)/6 = −4
    steps:
      - concepts: [clear-fractions]
        type: number
        question: "Clear the fraction: 2x − 6 = ___"
        correct: -24
        hints: [Multiply both sides by 6.]
        explanation: −4 × 6 = −24.
