# A small prerequisite course, to copy from. It uses seven problem types, lessons, hints,
# encompassing edges, multi-step problems and a section exam.
#
#   voltage ────┐              ┌─> series-circuits
#   current ────┼─> ohms-law ──┤
#   resistance ─┘              └─> power
course:
  id: circuits
  name: Circuits
  version: "1.0"
  description: Direct-current circuits, from what a volt is to the heat a resistor gives off.
  estimatedHours: 1.5

goals:                        # named sets of concepts to work towards
  - {id: quantities, name: The three quantities, concepts: [voltage, current, resistance]}
  - {id: heating, name: Power and heat, concepts: [ohms-law, power]}

sections:
  - id: foundations
    name: Foundations
    description: The three quantities, and the law that ties them together.
    sectionExam:              # passing it unlocks the sections below
      questionCount: 6
      passingScore: 0.8
      timeLimitMinutes: 15
      instructions: Work on your own. You need five of the six.
      blueprint:
        - {conceptId: voltage, minQuestions: 1}
        - {conceptId: current, minQuestions: 1}
        - {conceptId: resistance, minQuestions: 1}
        - {conceptId: ohms-law, minQuestions: 2}
  - id: applications
    name: Applications

concepts:
  - id: voltage
    name: Voltage
    section: foundations
    difficulty: 2
    estimatedMinutes: 10
    knowledgePoints:
      - id: energy-per-charge
        instruction: >-
          Voltage is the energy that each unit of charge gains or gives up between two points.
          Its unit is the volt (V): one joule for each coulomb.
        workedExample: >-
          A battery gives 18 J to 2 C of charge. Its voltage is 18 J ÷ 2 C = 9 V.
        problems:
          - id: voltage-unit
            type: fill_blank
            difficulty: 1
            question: The SI unit of voltage is the ___. (Write its name.)
            correct: volt
            accept: [volts]
            hints: [It is named after Alessandro Volta.]
            explanation: One volt is one joule for each coulomb.
          - id: voltage-meaning
            type: multiple_choice
            difficulty: 2
            question: What does the "1.5 V" on a cell tell you?
            options:
              - How much charge the cell holds
              - How fast charge leaves the cell
              - How much energy each coulomb gets
              - How long the cell will last
            correct: 2        # an index, counted from 0; learners see the options shuffled
            hints: [A volt is a joule for each coulomb.]
            explanation: Each coulomb that passes through the cell gains 1.5 J.
          - id: voltage-from-energy
            type: number
            difficulty: 3
            question: A supply gives 60 J to 5 C of charge. Its voltage is ___ V.
            correct: 12
            accept: [12 V]    # with its unit, in any spelling: 12V, 12 volts
            hints: [Voltage is energy for each unit of charge., Divide 60 J by 5 C.]
            explanation: 60 J ÷ 5 C = 12 V.
      - id: measuring-voltage
        instruction: >-
          A voltage is always between two points, so a voltmeter goes across a part, with one
          probe on each side. A millivolt (mV) is 0.001 V, and a kilovolt (kV) is 1000 V.
        workedExample: >-
          One end of a lamp is 7 V above ground and the other is 4 V above ground. A voltmeter
          across the lamp reads 7 V − 4 V = 3 V, which is 3000 mV.
        problems:
          - id: voltage-two-points
            type: true_false
            difficulty: 1
            question: A voltage is always measured between two points.
            correct: "true"
            hints: [Think of how many probes a voltmeter has.]
            explanation: A voltage is a difference, so it takes two points.
          - id: voltage-order
            type: ordering
            difficulty: 2
            question: Put these voltages in order, lowest first.
            options: [12 V, 0.2 kV, 900 mV, 1.5 V]
            correct: "2,3,0,1"  # option 2 goes first
            hints: [Write each one in volts.]
            explanation: In volts they are 0.9, 1.5, 12 and 200.
          - id: voltage-across-motor
            type: scenario
            difficulty: 3
            question: >-
              A motor turns slowly. One terminal is 11 V above ground and the other is 5 V above
              ground. What is the voltage across the motor?
            options: [6 V, 8 V, 11 V, 16 V]
            correct: 0
            hints: [The motor feels only the difference between its terminals.]
            explanation: 11 V − 5 V = 6 V.

  - id: current
    name: Current
    section: foundations
    difficulty: 2
    estimatedMinutes: 10
    knowledgePoints:
      - id: charge-per-second
        instruction: >-
          Current is the rate at which charge passes a point. Its unit is the ampere (A): one
          coulomb each second. Charge flows only round a closed loop, and none is used up on the
          way. An ammeter goes in the loop, so that the charge passes through it.
        workedExample: >-
          In 4 s, 10 C pass through a wire. The current is 10 C ÷ 4 s = 2.5 A, or 2500 mA.
        problems:
          - id: current-meaning
            type: multiple_choice
            difficulty: 1
            question: One ampere is one what?
            options: [Joule each second, Coulomb each second, Joule for each coulomb, Volt each second]
            correct: 1
            hints: [Current is a flow of charge.]
            explanation: An ampere is a coulomb of charge passing each second.
          - id: current-used-up
            type: true_false
            difficulty: 2
            question: Less current leaves a lit lamp than enters it.
            correct: "false"
            hints: ["Does the lamp use up charge, or the energy that the charge carries?"]
            explanation: The lamp takes energy from the charge. All the charge that enters leaves.
          - id: current-from-charge
            type: number
            difficulty: 2
            question: In 8 s, 24 C pass through a fuse. The current is ___ A.
            correct: 3
            accept: [3 A]
            hints: [Find the charge that passes in one second., Divide 24 C by 8 s.]
            explanation: 24 C ÷ 8 s = 3 A.
          - id: current-ammeter
            type: scenario
            difficulty: 3
            question: You want to know the current that a buzzer draws. Where does the ammeter go?
            options:
              - Across the buzzer
              - Across the battery
              - From the buzzer to ground
              - In line with the buzzer
            correct: 3
            hints: [The meter must carry the same charge as the buzzer.]
            explanation: Open the loop and close it again through the meter.
          - id: current-charge-moved
            type: number
            difficulty: 4
            question: A current of 500 mA flows for one minute. It moves ___ C of charge.
            correct: 30
            accept: [30 C]
            hints: [Change to amperes and seconds first., Multiply 0.5 A by 60 s.]
            explanation: 0.5 A × 60 s = 30 C.

  - id: resistance
    name: Resistance
    section: foundations
    difficulty: 2
    estimatedMinutes: 10
    knowledgePoints:
      - id: opposing-current
        instruction: >-
          Resistance is how strongly a part opposes current. Its unit is the ohm (Ω). A wire's
          resistance grows in step with its length, and falls as it gets thicker. Conductors such
          as copper have very little; insulators such as glass have a great deal.
        workedExample: >-
          2 m of a wire have a resistance of 3 Ω. 6 m of it are three times as long, so they have
          3 × 3 Ω = 9 Ω.
        problems:
          - id: resistance-unit
            type: fill_blank
            difficulty: 1
            question: The SI unit of resistance is the ___. (Write its name.)
            correct: ohm
            accept: [ohms]
            hints: [Its symbol is Ω.]
            explanation: The ohm is named after Georg Ohm.
          - id: resistance-materials
            type: matching
            difficulty: 2
            question: Match each material with how it behaves.
            options:          # each option is a true pair; right sides may repeat
              - Copper|Conductor
              - Glass|Insulator
              - Aluminium|Conductor
              - Rubber|Insulator
            correct: "0,1,2,3"
            hints: [Metals have electrons that are free to move.]
            explanation: The two metals conduct. Glass and rubber do not.
          - id: resistance-thickness
            type: true_false
            difficulty: 2
            question: Of two copper wires of the same length, the thicker has more resistance.
            correct: "false"
            hints: [Think of water in a wide pipe and in a narrow one.]
            explanation: A thicker wire gives charge more room, so it has less resistance.
          - id: resistance-wires
            type: multiple_choice
            difficulty: 3
            question: Which copper wire has the most resistance?
            options: [Long and thin, Long and thick, Short and thin, Short and thick]
            correct: 0
            hints: [Consider length and thickness one at a time.]
            explanation: Both more length and less thickness raise the resistance.
          - id: resistance-length
            type: number
            difficulty: 4
            question: 10 m of a cable have a resistance of 4 Ω. 25 m of it have ___ Ω.
            correct: 10
            accept: [10 Ω]
            hints: [Find the resistance of one metre., Multiply 0.4 Ω by 25.]
            explanation: Each metre has 0.4 Ω, and 25 × 0.4 Ω = 10 Ω.

  - id: ohms-law
    name: Ohm's law
    section: foundations
    difficulty: 4
    estimatedMinutes: 20
    prerequisites: [voltage, current, resistance]
    encompassing:             # an unaided success here also refreshes these, by this much
      - {concept: voltage, weight: 0.6}
      - {concept: current, weight: 0.6}
      - {concept: resistance, weight: 0.6}
    knowledgePoints:
      - id: the-law
        instruction: >-
          The voltage across a resistor is the current through it times its resistance: V = I × R.
          So twice the voltage drives twice the current.
        workedExample: >-
          2 A flow through 5 Ω. The voltage across the resistor is 2 A × 5 Ω = 10 V.
        problems:
          - id: ohm-find-voltage
            type: number
            difficulty: 1
            question: 3 A flow through 7 Ω. The voltage across the resistor is ___ V.
            correct: 21
            accept: [21 V]
            hints: [Use V = I × R.]
            explanation: 3 A × 7 Ω = 21 V.
          - id: ohm-double-voltage
            type: multiple_choice
            difficulty: 2
            question: The voltage across a resistor doubles. What does the current do?
            options: [It halves, It stays the same, It doubles, It quadruples]
            correct: 2
            hints: ["In V = I × R, the resistance has not changed."]
            explanation: With R fixed, I rises in step with V.
          - id: ohm-order-voltages
            type: ordering
            difficulty: 3
            question: Order these resistors by the voltage across them, lowest first.
            options: [2 A through 6 Ω, 0.5 A through 10 Ω, 4 A through 2 Ω]
            correct: "1,2,0"
            hints: [Work out I × R for each.]
            explanation: The voltages are 5 V, 8 V and 12 V.
      - id: rearranging
        instruction: >-
          Any two of the quantities give the third: I = V ÷ R, and R = V ÷ I. Change milliamperes
          to amperes first.
        workedExample: >-
          6 V drive 200 mA through a lamp. 200 mA is 0.2 A, so R = 6 V ÷ 0.2 A = 30 Ω.
        problems:
          - id: ohm-forms
            type: matching
            difficulty: 2
            question: Match each quantity with the way to work it out.
            options: [Voltage|I × R, Current|V ÷ R, Resistance|V ÷ I]
            correct: "0,1,2"
            hints: [Start from V = I × R and divide both sides.]
            explanation: All three are the same law.
          - id: ohm-find-current
            type: number
            difficulty: 3
            question: A 24 V supply is across 6 Ω. The current is ___ A.
            correct: 4
            accept: [4 A]
            hints: [Use I = V ÷ R.]
            explanation: 24 V ÷ 6 Ω = 4 A.
          - id: ohm-choose-resistor
            type: scenario
            difficulty: 4
            question: A test rig must draw 20 mA from a 5 V supply. Which resistor do you fit?
            options: [0.25 Ω, 250 Ω, 100 Ω, 4 Ω]
            correct: 1
            hints: [20 mA is 0.02 A., Use R = V ÷ I.]
            explanation: 5 V ÷ 0.02 A = 250 Ω.

  - id: series-circuits
    name: Series circuits
    section: applications
    difficulty: 5
    estimatedMinutes: 20
    prerequisites: [ohms-law]
    encompassing:
      - {concept: ohms-law, weight: 0.7}
    knowledgePoints:
      - id: one-loop
        instruction: >-
          Parts in series lie on one path, so the same current flows through each. Their
          resistances add up, and the voltages across them add up to the supply's.
        workedExample: >-
          2 Ω and 4 Ω are in series on 12 V. The total is 6 Ω, so the current is 12 V ÷ 6 Ω = 2 A.
          The resistors have 4 V and 8 V across them, which make 12 V.
        problems:
          - id: series-total
            type: number
            difficulty: 1
            question: 10 Ω, 22 Ω and 47 Ω are in series. Together they have ___ Ω.
            correct: 79
            accept: [79 Ω]
            hints: [Resistances in series add up.]
            explanation: 10 + 22 + 47 = 79.
          - id: series-same-current
            type: true_false
            difficulty: 2
            question: A 1 Ω and a 100 Ω resistor in series carry the same current.
            correct: "true"
            hints: [Count the paths that the charge can take.]
            explanation: There is one path, so all the charge passes through both.
          - id: series-broken-lamp
            type: scenario
            difficulty: 2
            question: Three lamps are in series, and one filament breaks. What do the other two do?
            options: [They get brighter, They get dimmer, They stay as they were, They go out]
            correct: 3
            hints: [Check whether the loop is still closed.]
            explanation: The only path is open, so no current flows.
          - id: series-share
            type: multiple_choice
            difficulty: 4
            question: 1 Ω and 3 Ω are in series on 8 V. What is the voltage across the 3 Ω?
            options: [2 V, 6 V, 4 V, 8 V]
            correct: 1
            hints: [Find the current in the whole loop first., Multiply 2 A by 3 Ω.]
            explanation: The current is 8 V ÷ 4 Ω = 2 A, and 2 A × 3 Ω = 6 V.

  - id: power
    name: Electrical power
    section: applications
    difficulty: 5
    estimatedMinutes: 20
    prerequisites: [ohms-law]
    encompassing:
      - {concept: ohms-law, weight: 0.4}
      - {concept: voltage, weight: 0.5}
      - {concept: current, weight: 0.5}
    knowledgePoints:
      - id: energy-per-second
        instruction: >-
          Power is the energy that a part takes each second: P = V × I. Its unit is the watt (W).
          For a resistor, Ohm's law turns this into P = I² × R.
        workedExample: >-
          A lamp draws 2 A at 12 V. Its power is 12 V × 2 A = 24 W.
        problems:
          - id: power-from-supply
            type: number
            difficulty: 1
            question: A charger delivers 3 A at 5 V. Its power is ___ W.
            correct: 15
            accept: [15 W]
            hints: [Use P = V × I.]
            explanation: 5 V × 3 A = 15 W.
          - id: power-order
            type: ordering
            difficulty: 2
            question: Order these loads by power, lowest first.
            options: [230 V at 0.1 A, 12 V at 5 A, 5 V at 2 A]
            correct: "2,0,1"
            hints: [Work out V × I for each.]
            explanation: They take 10 W, 23 W and 60 W.
          - id: power-heater-current
            type: scenario
            difficulty: 3
            question: A 60 W heater runs from a 12 V car socket. What current must the fuse carry?
            options: [5 A, 0.2 A, 48 A, 720 A]
            correct: 0
            hints: [Divide both sides of P = V × I by V.]
            explanation: 60 W ÷ 12 V = 5 A.
          - id: power-double-current
            type: multiple_choice
            difficulty: 4
            question: The current in a resistor doubles. What does its power do?
            options: [It halves, It stays the same, It doubles, It quadruples]
            correct: 3
            hints: [The voltage across it doubles too.]
            explanation: P = I² × R, and 2² = 4.

# Multi-step problems. Each step is a task of its own, and is evidence on its own concepts.
problems:
  - id: torch-bulb
    difficulty: 3
    question: A torch battery gives 36 J to the 6 C that pass through the bulb in 3 s.
    steps:
      - concepts: [voltage]
        type: number
        question: The voltage across the bulb is ___ V.
        correct: 6
        accept: [6 V]
        hints: [Divide the energy by the charge.]
        explanation: 36 J ÷ 6 C = 6 V.
      - concepts: [current]
        type: number
        question: The current through the bulb is ___ A.
        correct: 2
        accept: [2 A]
        hints: [Divide the charge by the time.]
        explanation: 6 C ÷ 3 s = 2 A.
      - concepts: [ohms-law]
        type: number
        question: The resistance of the bulb is ___ Ω.
        correct: 3
        accept: [3 Ω]
        hints: [Use R = V ÷ I.]
        explanation: 6 V ÷ 2 A = 3 Ω.

  - id: two-resistors
    difficulty: 3
    question: 4 Ω and 5 Ω are in series on an 18 V supply.
    steps:
      - concepts: [series-circuits]
        type: number
        question: Together they have ___ Ω.
        correct: 9
        accept: [9 Ω]
        hints: [Resistances in series add up.]
        explanation: 4 Ω + 5 Ω = 9 Ω.
      - concepts: [ohms-law]
        type: number
        question: The current in the loop is ___ A.
        correct: 2
        accept: [2 A]
        hints: [Use I = V ÷ R with the total resistance.]
        explanation: 18 V ÷ 9 Ω = 2 A.

  - id: seat-heater
    difficulty: 4
    question: A seat heater takes 48 W from a 12 V battery.
    steps:
      - concepts: [power]
        type: number
        question: It draws ___ A.
        correct: 4
        accept: [4 A]
        hints: [Divide both sides of P = V × I by V.]
        explanation: 48 W ÷ 12 V = 4 A.
      - concepts: [ohms-law]
        type: number
        question: Its resistance is ___ Ω.
        correct: 3
        accept: [3 Ω]
        hints: [Use R = V ÷ I.]
        explanation: 12 V ÷ 4 A = 3 Ω.
