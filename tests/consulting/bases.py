"""Made-up counts."""

CLINIC = """\
input fever(?p) "Is there a fever?"
input crackles(?p) "Crackles"
input sputum(?p, {none, clear, green}) "Sputum"
input confused(?p) "Newly confused"
input urea(?p, 0 to 100) "Blood urea"
input seen(?p, date) "Last seen"
goal dx(?p, {Pneumonia, COPD}) "Diagnosis"
goal admit(?p) "Admit"
base dx(?p, Pneumonia) 300 of 1000
hot: fever(?p) -> dx(?p, Pneumonia) 240 of 320
not fever(?p) -> dx(?p, Pneumonia) 60 of 680
crackles(?p) -> dx(?p, Pneumonia) 200 of 400
not crackles(?p) -> dx(?p, Pneumonia) 100 of 600
sputum(?p, green) -> dx(?p, Pneumonia) 120 of 280
score curb(?p) "CURB" {
  1: confused(?p)
  1: urea(?p, ?u) & ?u > 7
}
curb(?p) >= 2 -> admit(?p)
"""

DENTIST = """\
variable cavity
variable toothache
variable catch
P(cavity) { 0.2 0.8 }
P(toothache | cavity) {
  true:  0.6 0.4
  false: 0.1 0.9
}
P(catch | cavity) {
  true:  0.9 0.1
  false: 0.2 0.8
}
"""

TIE = """\
input a(?p)
goal dx(?p, {Flu, Cold, Other})
a(?p) -> dx(?p, Flu) 40 of 100
a(?p) -> dx(?p, Cold) 40 of 100
case Ann {
 a(Ann)
}
"""

ALLERGY = "input allergic(?p, ?d)\ngoal caution(?p)\nallergic(?p, ?d) -> caution(?p)\n"
SCREENING = """
base cancer(?p) [0.01]
cancer(?p) -> positive(?p) [0.8]
not cancer(?p) -> positive(?p) [0.096]
"""
