from trustprop.action.steps import main

main()
