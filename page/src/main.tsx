document.body.textContent = "Planseat";
