module solver
  real(8) :: total
contains
  subroutine relax(n)
    integer :: n
    !$omp parallel
    total = total + n
    !$omp end parallel
    call report
  contains
    subroutine report
      print *, total
    end subroutine
  end subroutine
end module

subroutine set_up
  print *, 1
end subroutine

program heat
  use solver
  call set_up
  call relax(1)
end program
