site_name: Notes with live figures
# Instant navigation works only if this is where the site is served.
site_url: !ENV [SITE_URL, "https://example.org/"]

# These two entries are all that EM Lab needs, in any theme.
extra_javascript:
  - path: em-lab/em-lab.js
    type: module
extra_css:
  - em-lab.css

nav:
  - index.md
  - collapse.md

theme:
  name: material
  font: false
  features: [navigation.instant]
  palette:
    - scheme: default
      toggle: { icon: material/weather-night, name: Switch to dark }
    - scheme: slate
      toggle: { icon: material/weather-sunny, name: Switch to light }
